package org.matchlight.bridge;

import com.google.gson.annotations.SerializedName;
import java.util.Collections;
import java.util.List;

/** The reply to `status`. */
public final class Status {
    long revision;

    @SerializedName("checks_revision")
    long checksRevision;

    public int units;
    public LearningProgress learning;
    public List<Problem> problems = Collections.emptyList();
    public List<Service> services = Collections.emptyList();

    /** An enabled remote service. `allowed` is null until the user has answered for this project. */
    public static final class Service {
        public String name;
        public String title;
        public String host;
        public String sends;
        public Boolean allowed;
    }

    public static final class LearningProgress {
        public String stage;
        public double done;
    }

    public static final class Problem {
        public String file;
        public String message;
    }
}
