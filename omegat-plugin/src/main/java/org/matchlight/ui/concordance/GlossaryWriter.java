package org.matchlight.ui.concordance;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import org.matchlight.ui.omegat.Internals;
import org.omegat.gui.glossary.GlossaryEntry;
import org.omegat.gui.glossary.GlossaryReaderTSV;

/** Appends to a glossary with the code that OmegaT's Create Glossary Entry uses. OmegaT detects the change. */
final class GlossaryWriter {
    private GlossaryWriter() {}

    /** Performs blocking file I/O. Returns the message to display. */
    static synchronized String addEntry(File file, String source, String target) {
        String pair = "“" + source + " = " + target + "”";
        try {
            if (file.isFile() && containsEntry(GlossaryReaderTSV.read(file, true), source, target)) {
                return pair + " is in the glossary already.";
            }
            // OmegaT would append to an unterminated last line, which corrupts both entries.
            String newLine = lacksFinalNewline(file) ? System.lineSeparator() : "";
            GlossaryReaderTSV.append(file, Internals.createGlossaryEntry(newLine + source, target, file.getPath()));
            return "Added " + pair + " to " + file.getName() + ".";
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            return "Nothing was added: " + file + " cannot be written.";
        }
    }

    private static boolean containsEntry(List<GlossaryEntry> entries, String source, String target) {
        return entries != null
                && entries.stream()
                        .anyMatch(entry -> entry.getSrcText().equalsIgnoreCase(source)
                                && entry.getLocText().equalsIgnoreCase(target));
    }

    /** In UTF-16, a zero byte may follow the line terminator. */
    private static boolean lacksFinalNewline(File file) throws IOException {
        if (file.length() < 2) {
            return false;
        }
        try (RandomAccessFile bytes = new RandomAccessFile(file, "r")) {
            bytes.seek(bytes.length() - 2);
            int previous = bytes.read();
            int last = bytes.read();
            return "\r\n".indexOf(last == 0 ? previous : last) < 0;
        }
    }
}
