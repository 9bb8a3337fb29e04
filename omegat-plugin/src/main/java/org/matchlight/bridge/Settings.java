package org.matchlight.bridge;

import java.util.List;

/** The reply to `settings`. */
public final class Settings {
    public List<Setting> settings;
    public List<Source> sources;

    public static final class Setting {
        public String name;
        public String group;
        public String label;
        public String help;
        public String kind;
        public String value;
    }

    public static final class Source {
        public String name;
        public String group;
    }

    /** The reply to `test_source`. */
    public static final class TestResult {
        public boolean ok;
        public String message;
    }

    public String getValue(String name) {
        return settings.stream()
                .filter(setting -> setting.name.equals(name))
                .map(setting -> setting.value)
                .findFirst()
                .orElse("");
    }
}
