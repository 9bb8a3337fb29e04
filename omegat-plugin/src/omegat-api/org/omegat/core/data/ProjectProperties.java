package org.omegat.core.data;

import org.omegat.util.Language;

public class ProjectProperties {
    public native String getProjectRoot();

    public native String getTMRoot();

    public native String getWriteableGlossary();

    public native Language getSourceLanguage();

    public native Language getTargetLanguage();
}
