package org.matchlight.ui.jobs;

import java.awt.BorderLayout;
import java.awt.event.KeyEvent;
import java.io.File;
import java.util.function.BiConsumer;
import javax.swing.JFileChooser;
import javax.swing.JLabel;
import javax.swing.JOptionPane;
import javax.swing.JPanel;
import javax.swing.JTextField;
import org.matchlight.marks.Html;
import org.matchlight.ui.widgets.Dialogs;

/** The field for a job's output file. A relative path is resolved against the project directory. */
final class OutputField {
    final JPanel panel = new JPanel(new BorderLayout(6, 0));
    private final JTextField pathField = new JTextField(1);
    private final File projectDirectory;

    OutputField(File projectDirectory, File defaultFile) {
        this.projectDirectory = projectDirectory;
        setFile(defaultFile);
        pathField.setName("Matchlight output");
        JLabel label = new JLabel("Save as:");
        label.setDisplayedMnemonic(KeyEvent.VK_S);
        label.setLabelFor(pathField);
        panel.add(label, BorderLayout.WEST);
        panel.add(pathField, BorderLayout.CENTER);
        panel.add(Dialogs.createButton("Choose…", this::showFileChooser), BorderLayout.EAST);
    }

    File getFile() {
        File enteredFile = new File(pathField.getText().trim());
        return enteredFile.isAbsolute() ? enteredFile : new File(projectDirectory, enteredFile.getPath());
    }

    /** Calls `onConfirmed` with the path and the overwrite flag, unless the user declines to overwrite the file. */
    void confirmOutput(BiConsumer<String, Boolean> onConfirmed) {
        File file = getFile();
        boolean exists = file.isFile();
        if (!exists || confirmOverwrite(file)) {
            onConfirmed.accept(file.getPath(), exists);
        }
    }

    private boolean confirmOverwrite(File file) {
        Object[] options = {"Replace It", "Keep It"};
        String question = Html.wrapText(file.getName() + " exists already. Replace it?");
        int type = JOptionPane.WARNING_MESSAGE;
        return 0
                == JOptionPane.showOptionDialog(
                        panel, question, "Matchlight", JOptionPane.YES_NO_OPTION, type, null, options, options[1]);
    }

    private void showFileChooser() {
        JFileChooser chooser = new JFileChooser(projectDirectory);
        chooser.setSelectedFile(getFile());
        if (chooser.showSaveDialog(panel) == JFileChooser.APPROVE_OPTION) {
            setFile(chooser.getSelectedFile());
        }
    }

    private void setFile(File file) {
        String absolutePath = file.getAbsolutePath();
        String projectPrefix = projectDirectory.getPath() + File.separator;
        pathField.setText(
                absolutePath.startsWith(projectPrefix) ? absolutePath.substring(projectPrefix.length()) : absolutePath);
    }
}
