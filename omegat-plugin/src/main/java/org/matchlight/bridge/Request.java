package org.matchlight.bridge;

import java.util.LinkedHashMap;
import java.util.Map;

public final class Request {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    public Request(String op) {
        fields.put("op", op);
    }

    public Request with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    String toJson() {
        return Json.GSON.toJson(fields);
    }
}
