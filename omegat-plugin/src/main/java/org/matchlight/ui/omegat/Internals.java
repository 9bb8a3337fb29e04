package org.matchlight.ui.omegat;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.swing.text.JTextComponent;
import org.omegat.core.Core;
import org.omegat.core.matching.NearString;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.gui.exttrans.MachineTranslationInfo;
import org.omegat.gui.glossary.GlossaryEntry;
import org.omegat.util.Log;

/**
 * All reflective access to OmegaT. A missing member gives an empty Optional, and is logged once if every supported
 * version has it.
 */
public final class Internals {
    private static final String PROVIDERS_CLASS = "org.omegat.core.machinetranslators.MachineTranslators";

    private final Optional<Field> matchesField = findExpectedField(Core.getMatcher(), "matches");
    private final Optional<Field> delimitersField = findExpectedField(Core.getMatcher(), "delimiters");
    private final Optional<Field> editorField = findExpectedField(Core.getEditor(), "editor");

    /** If this is empty, only the active match gets advice. */
    public Optional<List<NearString>> getMatches() {
        return castList(NearString.class, readField(matchesField, Core.getMatcher()));
    }

    /** Returns each match's start offset in the Fuzzy Matches pane. If this is empty, that pane has no colours. */
    public Optional<List<Integer>> getMatchStarts() {
        return castList(Integer.class, readField(delimitersField, Core.getMatcher()));
    }

    /** If this is empty, replacing the translation takes two steps to undo. */
    public Optional<JTextComponent> getEditor() {
        return readField(editorField, Core.getEditor())
                .filter(JTextComponent.class::isInstance)
                .map(JTextComponent.class::cast);
    }

    /** Returns the Machine Translation pane's results, from OmegaT 6.0. In 6.1 the pane's controller has the list. */
    Optional<List<MachineTranslationInfo>> getMachineTranslations() {
        Object pane = Core.getMachineTranslatePane();
        return castList(
                MachineTranslationInfo.class,
                readField(readField(pane, "controller").orElse(pane), "displayed"));
    }

    /** Returns the machine translation providers, before OmegaT 6.0. In 3.6 the pane has them. */
    Optional<List<IMachineTranslation>> getProviders() {
        Optional<Object> paneProviders = readField(Core.getMachineTranslatePane(), "translators");
        return castList(
                IMachineTranslation.class,
                paneProviders.isPresent()
                        ? paneProviders.map(array -> Arrays.asList((Object[]) array))
                        : getRegisteredProviders());
    }

    /** After OmegaT 3.6, the constructor also takes the glossary's `file`. */
    public static GlossaryEntry createGlossaryEntry(String source, String target, String file)
            throws ReflectiveOperationException {
        Class<GlossaryEntry> type = GlossaryEntry.class;
        try {
            return type.getConstructor(String.class, String.class, String.class, boolean.class, String.class)
                    .newInstance(source, target, "", true, file);
        } catch (NoSuchMethodException e) {
            return type.getConstructor(String.class, String.class, String.class, boolean.class)
                    .newInstance(source, target, "", true);
        }
    }

    private static Optional<Object> getRegisteredProviders() {
        try {
            return Optional.of(Class.forName(PROVIDERS_CLASS)
                    .getMethod("getMachineTranslators")
                    .invoke(null));
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    private static <T> Optional<List<T>> castList(Class<T> type, Optional<Object> value) {
        return value.filter(List.class::isInstance)
                .map(list -> (List<?>) list)
                .filter(list -> list.stream().allMatch(type::isInstance))
                .map(list -> list.stream().map(type::cast).collect(Collectors.toList()));
    }

    private static Optional<Object> readField(Object owner, String name) {
        return readField(findField(owner, name), owner);
    }

    private static Optional<Object> readField(Optional<Field> field, Object owner) {
        try {
            return field.isPresent() ? Optional.ofNullable(field.get().get(owner)) : Optional.empty();
        } catch (IllegalAccessException e) {
            return Optional.empty();
        }
    }

    private static Optional<Field> findExpectedField(Object owner, String name) {
        Optional<Field> field = findField(owner, name);
        if (!field.isPresent()) {
            Log.log(new NoSuchFieldException(name));
        }
        return field;
    }

    private static Optional<Field> findField(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return Optional.of(field);
        } catch (NoSuchFieldException | RuntimeException e) {
            return Optional.empty();
        }
    }
}
