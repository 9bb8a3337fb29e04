package org.omegat.core.events;

public interface IProjectEventListener {
    enum PROJECT_CHANGE_TYPE {
        CLOSE,
        CREATE,
        LOAD,
        MODIFIED
    }

    void onProjectChanged(PROJECT_CHANGE_TYPE change);
}
