import com.vlsolutions.swing.docking.DockingDesktop;
import java.awt.AWTEvent;
import java.awt.Component;
import java.awt.Container;
import java.awt.Dimension;
import java.awt.EventQueue;
import java.awt.KeyboardFocusManager;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Toolkit;
import java.awt.Window;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ResourceBundle;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.swing.AbstractButton;
import javax.swing.JDialog;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JMenu;
import javax.swing.JMenuItem;
import javax.swing.JPopupMenu;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import javax.swing.JToolTip;
import javax.swing.SwingUtilities;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;
import javax.swing.text.Highlighter.Highlight;
import javax.swing.text.JTextComponent;
import javax.swing.text.Position.Bias;
import org.matchlight.bridge.Advice;
import org.matchlight.bridge.Daemon;
import org.matchlight.bridge.Match;
import org.matchlight.bridge.ProjectClient;
import org.matchlight.bridge.Settings;
import org.matchlight.bridge.Status;
import org.matchlight.shaded.gson.Gson;
import org.matchlight.ui.Assistant;
import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.data.IProject;
import org.omegat.core.events.IApplicationEventListener;
import org.omegat.gui.editor.Document3;
import org.omegat.gui.editor.EditorTextArea3;
import org.omegat.gui.editor.autocompleter.AutoCompleterItem;
import org.omegat.gui.main.ProjectUICommands;
import org.omegat.util.Preferences;

/**
 * A second plugin, for tests only, that reports what OmegaT's own Swing components show. It answers each line of
 * standard input, a JSON list of a command and its arguments, with one line of standard output.
 */
public final class Probe {
    private static final String PAINTER_PREFIX = "Matchlight ";

    public static void loadPlugins() {
        Core.registerMachineTranslationClass(Provider.class);
        Thread thread = new Thread(Probe::serve, "Probe");
        thread.setDaemon(true);
        // Until then, OmegaT 6.1 may not have put Matchlight's jar in our class loader.
        CoreEvents.registerApplicationEventListener(new IApplicationEventListener() {
            @Override
            public void onApplicationStartup() {
                thread.start();
            }

            @Override
            public void onApplicationShutdown() {}
        });
    }

    public static void unloadPlugins() {}

    private static void serve() {
        Gson gson = new Gson();
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(line -> {
                    Map<String, Object> reply = new HashMap<>();
                    try {
                        reply.put("result", runCommand(gson.fromJson(line, String[].class)));
                    } catch (Exception | LinkageError e) {
                        reply.put("error", e.toString());
                    }
                    System.out.writeBytes(("\nPROBE " + gson.toJson(reply) + "\n").getBytes(StandardCharsets.UTF_8));
                    System.out.flush();
                });
    }

    private static Object runCommand(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "screen":
                return callOnSwingThread(Probe::captureScreen);
            case "goto":
                return callOnSwingThread(() -> openSegment(Integer.parseInt(arguments[1])));
            case "prefer":
                return callOnSwingThread(() -> {
                    Preferences.setPreference(arguments[1], Boolean.parseBoolean(arguments[2]));
                    return true;
                });
            case "version":
                return ResourceBundle.getBundle("org/omegat/Version").getString("version");
            case "segment":
                return callOnSwingThread(() -> Core.getEditor().getCurrentEntry().entryNum());
            case "saved":
                return callOnSwingThread(() -> getSavedTranslation(Integer.parseInt(arguments[1])));
            case "advance":
                return callOnSwingThread(() -> {
                    Core.getEditor().getSettings().setUseTabForAdvance(arguments[1].equals("Tab"));
                    return true;
                });
            case "project":
                return callOnSwingThread(() -> {
                    ProjectUICommands.projectOpen(new File(arguments[1]));
                    return true;
                });
            case "table":
                return callOnSwingThread(() -> findShowing(JTable.class).flatMap(Probe::listRows).toArray());
            case "close":
                return callOnSwingThread(() -> {
                    ProjectUICommands.projectClose();
                    return true;
                });
            case "panes":
                return callOnSwingThread(() -> Stream.of(findDesktop().getDockables())
                        .filter(state -> state.getDockable().getComponent().isShowing())
                        .map(state -> state.getDockable().getDockKey().getKey())
                        .sorted()
                        .toArray());
            case "save layout":
                return callOnSwingThread(() -> {
                    try (OutputStream file = new FileOutputStream(arguments[1])) {
                        findDesktop().writeXML(file);
                    }
                    return true;
                });
            case "load layout":
                return callOnSwingThread(() -> {
                    try (InputStream file = new FileInputStream(arguments[1])) {
                        findDesktop().readXML(file);
                    }
                    return true;
                });
            case "menu":
                return callOnSwingThread(() -> clickMenuItem(arguments[1]));
            case "word":
                return callOnSwingThread(() -> locateWord(arguments[1], arguments[2]));
            case "control":
                return callOnSwingThread(() -> locateControl(arguments[1]));
            case "laid out":
                return callOnSwingThread(() -> {
                    Component control = findByName(arguments[1]);
                    return control.isShowing() && control.isValid() && control.getParent().getParent().isValid();
                });
            case "shortcuts":
                return callOnSwingThread(() -> listMenuItems(Core.getMainWindow().getApplicationFrame().getJMenuBar())
                        .filter(item -> arguments.length < 2
                                || item.getParent() instanceof JPopupMenu
                                        && arguments[1].equals(getLabel(((JPopupMenu) item.getParent()).getInvoker())))
                        .map(JMenuItem::getAccelerator)
                        .filter(Objects::nonNull)
                        .map(Object::toString)
                        .toArray());
            case "focus":
                return callOnSwingThread(() -> {
                    Component owner = KeyboardFocusManager.getCurrentKeyboardFocusManager().getFocusOwner();
                    return owner == null ? "" : Objects.toString(getLabel(owner), Objects.toString(owner.getName(), ""));
                });
            case "completion":
                return callOnSwingThread(Probe::locateFirstCompletion);
            case "expect":
                return Provider.expectRequest(arguments[1]);
            case "translate":
            case "fail":
                return Provider.respond(arguments[1], arguments[2], arguments[0].equals("fail"));
            case "requests":
                return Provider.REQUESTS;
            case "machine pane":
                return callOnSwingThread(() -> getDocumentText(Core.getMachineTranslatePane()));
            case "plugin state":
                return callOnSwingThread(Probe::capturePluginState);
            case "time":
                return new Stopwatch().measure(Integer.parseInt(arguments[1]));
            case "soak":
                return new SoakTest().run(arguments[1], arguments[2], Integer.parseInt(arguments[3]));
            default:
                throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static <T> T callOnSwingThread(Callable<T> callable) throws Exception {
        FutureTask<T> task = new FutureTask<>(callable);
        SwingUtilities.invokeLater(task);
        return task.get(30, TimeUnit.SECONDS);
    }

    private static Map<String, Object> captureScreen() throws Exception {
        Map<String, Object> screen = new HashMap<>();
        boolean isProjectOpen = Core.getProject().isProjectLoaded() && Core.getEditor().getCurrentEntry() != null;
        screen.put("source", isProjectOpen ? Core.getEditor().getCurrentEntry().getSrcText() : "");
        screen.put("matches", describeTextArea(findTextArea("matches"), null));
        screen.put("suggestion", describeTextArea(findTextArea("suggestion"), null));
        screen.put(
                "editor", describeTextArea(findTextArea("editor"), isProjectOpen ? Core.getEditor().getCurrentTranslation() : ""));
        screen.put("findings", ((JTextComponent) findByName("Matchlight findings")).getText());
        screen.put("rest", describeTextArea((JTextComponent) findByName("Matchlight rest"), null));
        JTextComponent concordance = (JTextComponent) findByName("Matchlight concordance");
        screen.put("concordance", describeTextArea(concordance.isShowing() ? concordance : null, null));
        screen.put("question", ((JTextComponent) findByName("Matchlight question")).getText());
        screen.put("selected", isProjectOpen ? Objects.toString(findTextArea("editor").getSelectedText(), "") : "");
        screen.put("typing", isProjectOpen && findTextArea("editor").isFocusOwner());
        screen.put("status", ((JLabel) findByName("Matchlight status")).getText());
        screen.put(
                "tooltip",
                findShowing(JToolTip.class).map(JToolTip::getTipText).findFirst().orElse(""));
        screen.put(
                "menu",
                findShowing(JPopupMenu.class)
                        .flatMap(popup -> Stream.of(popup.getComponents()))
                        .map(Probe::getLabel)
                        .filter(Objects::nonNull)
                        .toArray());
        screen.put(
                "completions",
                findShowing(JPopupMenu.class)
                        .flatMap(popup -> findDescendants(popup, JList.class))
                        .flatMap(Probe::listCompletions)
                        .toArray());
        screen.put(
                "chosen",
                findShowing(JPopupMenu.class)
                        .flatMap(popup -> findDescendants(popup, JList.class))
                        .map(list -> (AutoCompleterItem) list.getSelectedValue())
                        .filter(Objects::nonNull)
                        .map(item -> item.payload)
                        .findFirst()
                        .orElse(""));
        screen.put(
                "dialog",
                findShowing(JDialog.class)
                        .flatMap(dialog -> findDescendants(dialog, JTextComponent.class))
                        .filter(Component::isShowing)
                        .map(JTextComponent::getText)
                        .toArray());
        return screen;
    }

    /** Reports private state that the screen does not show, so that tests can wait for it. */
    private static Map<String, Object> capturePluginState() throws ReflectiveOperationException {
        Object assistant = findAssistant();
        Object gate = readField(assistant, "updateGate");
        Map<?, ?> deferredUpdates = (Map<?, ?>) readField(gate, "deferredUpdates");
        return Map.of(
                "drafts", readField(readField(assistant, "client"), "drafts"),
                "is_key_held", readField(gate, "isKeyHeld"),
                "is_suggestion_deferred", deferredUpdates.containsKey(readField(assistant, "suggestionPane")));
    }

    /** Searches all of OmegaT's listener lists, whose names differ between versions. */
    private static Object findAssistant() throws ReflectiveOperationException {
        for (Field field : CoreEvents.class.getDeclaredFields()) {
            field.setAccessible(true);
            if (field.get(null) instanceof Iterable) {
                for (Object listener : (Iterable<?>) field.get(null)) {
                    if (listener instanceof Assistant) {
                        return listener;
                    }
                }
            }
        }
        throw new IllegalStateException("CoreEvents has no listener of class Assistant");
    }

    private static Object readField(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    private static Map<String, Object> describeTextArea(JTextComponent area, String textOverride) throws Exception {
        List<Object> marks = new ArrayList<>();
        if (area != null) {
            Highlight[] highlights = area.getHighlighter().getHighlights().clone();
            Arrays.sort(highlights, Comparator.comparing(Highlight::getStartOffset));
            for (Highlight highlight : highlights) {
                if (isMatchlightHighlight(highlight)) {
                    int start = highlight.getStartOffset();
                    String style = highlight.getPainter().toString().substring(PAINTER_PREFIX.length());
                    // The preceding text locates the mark without converting offsets.
                    String before = area.getText(0, start);
                    marks.add(List.of(style, area.getText(start, highlight.getEndOffset() - start), before));
                }
            }
        }
        return Map.of("text", textOverride != null ? textOverride : area == null ? "" : getDocumentText(area), "marks", marks);
    }

    private static boolean isMatchlightHighlight(Highlight highlight) {
        return highlight.getPainter().toString().startsWith(PAINTER_PREFIX);
    }

    private static String getDocumentText(JTextComponent area) throws Exception {
        return area.getText(0, area.getDocument().getLength());
    }

    private static Stream<String> listCompletions(JList<?> list) {
        return Stream.iterate(0, i -> i < list.getModel().getSize(), i -> i + 1)
                .map(i -> ((AutoCompleterItem) list.getModel().getElementAt(i)).payload);
    }

    private static Stream<Object[]> listRows(JTable table) {
        return IntStream.range(0, table.getRowCount())
                .mapToObj(row -> IntStream.range(0, table.getColumnCount())
                        .mapToObj(column -> String.valueOf(table.getValueAt(row, column)))
                        .toArray());
    }

    private static String openSegment(int segmentNumber) {
        Core.getEditor().gotoEntry(segmentNumber);
        return Core.getEditor().getCurrentEntry().getSrcText();
    }

    private static String getSavedTranslation(int segmentNumber) {
        IProject project = Core.getProject();
        return Objects.toString(project.getTranslationInfo(project.getAllEntries().get(segmentNumber - 1)).translation, "");
    }

    private static DockingDesktop findDesktop() {
        return findDescendants(Core.getMainWindow().getApplicationFrame(), DockingDesktop.class)
                .findFirst()
                .get();
    }

    private static Stream<JMenuItem> listMenuItems(Container menu) {
        return findDescendants(menu, JMenuItem.class)
                .flatMap(item -> item instanceof JMenu ? listMenuItems(((JMenu) item).getPopupMenu()) : Stream.of(item));
    }

    private static boolean clickMenuItem(String label) {
        AbstractButton item = findDescendants(
                        Core.getMainWindow().getMainMenu().getToolsMenu().getPopupMenu(), JMenu.class)
                .flatMap(menu -> findDescendants(menu.getPopupMenu(), JMenuItem.class))
                .filter(candidate -> label.equals(candidate.getText()))
                .findFirst()
                .get();
        SwingUtilities.invokeLater(item::doClick);
        return true;
    }

    /** Returns the screen rectangle of the first highlighted occurrence of `word`, or else its first occurrence. */
    private static Rectangle locateWord(String areaName, String word) throws Exception {
        JTextComponent area = findTextArea(areaName);
        int from = areaName.equals("editor") ? ((Document3) area.getDocument()).getTranslationStart() : 0;
        String text = getDocumentText(area);
        int offset = Stream.of(area.getHighlighter().getHighlights())
                .filter(mark -> isMatchlightHighlight(mark) && !word.isEmpty())
                .mapToInt(Highlight::getStartOffset)
                .filter(start -> text.startsWith(word, start))
                .min()
                .orElse(text.indexOf(word, from));
        Rectangle first = area.getUI().modelToView(area, offset, Bias.Forward);
        Rectangle box = first.union(area.getUI().modelToView(area, offset + word.length(), Bias.Backward));
        if (areaName.equals("matches")) {
            area.scrollRectToVisible(box); // a long path in a match makes the text wider than its pane
        }
        Point origin = area.getLocationOnScreen();
        box.translate(origin.x, origin.y);
        return box;
    }

    /** Selects the tab of the control whose name or label is `name`, and returns its screen rectangle. */
    private static Rectangle locateControl(String name) {
        Component control = findByName(name);
        for (Component ancestor = control; ancestor != null; ancestor = ancestor.getParent()) {
            if (ancestor.getParent() instanceof JTabbedPane) {
                ((JTabbedPane) ancestor.getParent()).setSelectedComponent(ancestor);
                SwingUtilities.getWindowAncestor(ancestor).validate();
            }
        }
        return new Rectangle(control.getLocationOnScreen(), control.getSize());
    }

    private static Rectangle locateFirstCompletion() {
        JList<?> list = findShowing(JPopupMenu.class).flatMap(popup -> findDescendants(popup, JList.class)).findFirst().get();
        return new Rectangle(list.getLocationOnScreen(), new Dimension(40, list.getCellBounds(0, 0).height));
    }

    private static JTextComponent findTextArea(String name) {
        if (name.equals("editor") || name.equals("source")) {
            return findShowing(EditorTextArea3.class).findFirst().orElse(null);
        }
        return (JTextComponent) (name.equals("matches") ? Core.getMatcher() : findByName("Matchlight suggestion"));
    }

    private static String getLabel(Component control) {
        if (control instanceof JLabel) {
            return ((JLabel) control).getText();
        }
        return control instanceof AbstractButton ? ((AbstractButton) control).getText() : null;
    }

    private static Component findByName(String name) {
        return findInWindows(Component.class)
                .filter(component -> name.equals(component.getName()) || name.equals(getLabel(component)))
                .findFirst()
                .get();
    }

    private static <T extends Component> Stream<T> findShowing(Class<T> type) {
        return findInWindows(type).filter(Component::isShowing);
    }

    private static <T extends Component> Stream<T> findInWindows(Class<T> type) {
        return Stream.of(Window.getWindows()).filter(Window::isShowing).flatMap(window -> findDescendants(window, type));
    }

    private static <T> Stream<T> findDescendants(Component root, Class<T> type) {
        Component[] children = root instanceof Container ? ((Container) root).getComponents() : new Component[0];
        return Stream.concat(
                Stream.of(root).filter(type::isInstance).map(type::cast),
                Stream.of(children).flatMap(child -> findDescendants(child, type)));
    }

    /**
     * Measures the time from opening a segment to the pane's text and to its colours, checking after each Swing event.
     */
    private static final class Stopwatch extends EventQueue implements DocumentListener {
        private final JTextComponent pane = (JTextComponent) Core.getMatcher();
        private final CompletableFuture<Long> colouredNanos = new CompletableFuture<>();
        private volatile long openedNanos;
        private volatile long writtenNanos;

        /** Empty if the segment has no match, or no word of a match is coloured. */
        Map<String, Double> measure(int segment) throws Exception {
            callOnSwingThread(() -> {
                Toolkit.getDefaultToolkit().getSystemEventQueue().push(this);
                pane.getDocument().addDocumentListener(this);
                openSegment(segment);
                return openedNanos = System.nanoTime();
            });
            long end = colouredNanos.completeOnTimeout(0L, 30, TimeUnit.SECONDS).get();
            callOnSwingThread(() -> {
                pane.getDocument().removeDocumentListener(this);
                pop();
                return true;
            });
            return end == 0 ? Map.of() : Map.of("search", (writtenNanos - openedNanos) / 1e6, "colours", (end - writtenNanos) / 1e6);
        }

        @Override
        protected void dispatchEvent(AWTEvent event) {
            super.dispatchEvent(event);
            if (writtenNanos != 0 && Stream.of(pane.getHighlighter().getHighlights()).anyMatch(Probe::isMatchlightHighlight)) {
                colouredNanos.complete(System.nanoTime());
            } else if (writtenNanos != 0 && (pane.getDocument().getLength() == 0 || System.nanoTime() - writtenNanos > 2e9)) {
                colouredNanos.complete(0L);
            }
        }

        @Override
        public void insertUpdate(DocumentEvent event) {
            writtenNanos = System.nanoTime();
        }

        @Override
        public void removeUpdate(DocumentEvent event) {
            writtenNanos = System.nanoTime();
        }

        @Override
        public void changedUpdate(DocumentEvent event) {}
    }

    /** Sends segments through a `ProjectClient`, much faster than OmegaT's editor could open them. */
    private static final class SoakTest implements ProjectClient.Listener {
        private final Semaphore replies = new Semaphore(0);

        /** Returns the thread count and heap usage after each quarter of the segments. */
        List<Object> run(String installation, String project, int segmentCount) throws Exception {
            ProjectClient client = callOnSwingThread(() -> new ProjectClient(new Daemon(Paths.get(installation)), project, this));
            List<Match> matches = List.of(new Match("freno 0", "brake 0", List.of(), false, false, null));
            List<Object> samples = new ArrayList<>();
            for (int n = 1; n <= segmentCount; n++) {
                // A blank source skips the engine, which is not under test, and still returns the match.
                String source = n % 10 == 0 ? "freno " + n : " ";
                String target = n % 10 == 0 ? "brake " + n : null;
                callOnSwingThread(() -> {
                    replies.drainPermits();
                    if (target != null) {
                        client.commit(source, target, null);
                    }
                    client.requestAdvice(source, matches);
                    return true;
                });
                if (!replies.tryAcquire(60, TimeUnit.SECONDS)) {
                    throw new IllegalStateException("No answer for segment " + n);
                }
                if (n % (segmentCount / 4) == 0) {
                    System.gc();
                    samples.add(Map.of(
                            "threads",
                            ManagementFactory.getThreadMXBean().getThreadCount(),
                            "heap",
                            ManagementFactory.getMemoryMXBean()
                                    .getHeapMemoryUsage()
                                    .getUsed()));
                }
            }
            SwingUtilities.invokeAndWait(client::close);
            return samples;
        }

        @Override
        public void onAdvice(Advice advice, boolean complete) {
            replies.release(complete ? 1 : 0);
        }

        @Override
        public void onContinuation(String typed, Advice.Suggestion suggestion) {}

        @Override
        public void onNoAdvice(String reason) {}

        @Override
        public void onFindingsChanged() {}

        @Override
        public void onStatus(Status status) {}

        @Override
        public void onSettings(Settings settings) {}

        @Override
        public void onUnavailable(String reason) {}
    }
}
