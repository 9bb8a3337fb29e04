import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.util.Language;

/** A fake machine translation provider for OmegaT. A request blocks until the test supplies its response. */
public final class Provider implements IMachineTranslation {
    static final List<String> REQUESTS = new CopyOnWriteArrayList<>();
    private static final Map<String, CompletableFuture<String>> RESPONSES = new ConcurrentHashMap<>();
    private static final Map<String, String> CACHE = new ConcurrentHashMap<>();

    /** Makes requests for `source` block until `respond` is called. Other requests return null. */
    static boolean expectRequest(String source) {
        RESPONSES.put(source, new CompletableFuture<>());
        return true;
    }

    /** Before OmegaT 6.0, its own providers return an error as they would a translation, but do not cache it. */
    static boolean respond(String source, String text, boolean isError) {
        if (!isError) {
            CACHE.put(source, text);
        }
        return RESPONSES.get(source).complete(text);
    }

    @Override
    public String getName() {
        return "Example MT";
    }

    @Override
    public boolean isEnabled() {
        return true;
    }

    @Override
    public String getTranslation(Language from, Language to, String source) throws Exception {
        REQUESTS.add(source);
        return RESPONSES.containsKey(source) ? RESPONSES.get(source).get() : null;
    }

    @Override
    public String getCachedTranslation(Language from, Language to, String source) {
        return CACHE.get(source);
    }
}
