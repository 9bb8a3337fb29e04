package org.matchlight.marks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.matchlight.bridge.Advice.Phrase;
import org.matchlight.marks.Completions.Completion;

class CompletionsTest {
    private static final List<Phrase> PHRASES = Stream.of("brake", "rear brake", "brake pads", "Spain", "制动器")
            .map(CompletionsTest::createPhrase)
            .collect(Collectors.toList());

    private static Phrase createPhrase(String target) {
        Phrase phrase = new Phrase();
        phrase.target = target;
        phrase.capitalised = target.substring(0, 1).toUpperCase(Locale.ROOT) + target.substring(1);
        return phrase;
    }

    private static String applyCompletions(String typed, List<Completion> completions) {
        return completions.stream()
                .map(completion -> typed.substring(0, typed.length() - completion.prefixLength) + completion.text)
                .collect(Collectors.joining("|"));
    }

    @ParameterizedTest
    @CsvSource({
        "the br, the brake|the brake pads",
        "the rear br, the rear brake|the rear brake|the rear brake pads",
        "Re, Rear brake",
        "in sp, in Spain",
        "检查制动, 检查制动器",
        "the b, ''",
        "a zebr, ''",
        "the brake, ''",
    })
    void offersPhrasesThatCompleteTypedText(String typed, String expected) {
        assertEquals(expected, applyCompletions(typed, Completions.findForAutoPopup(PHRASES, typed)));
    }

    @ParameterizedTest
    @CsvSource({"IJ, ijzer, IJzer", "Ij, ijzer, IJzer", "İs, istek, İstek", "Is, istek, İstek"})
    void usesDaemonsCapitalisedForm(String typed, String target, String capitalised) {
        Phrase phrase = createPhrase(target);
        phrase.capitalised = capitalised;
        assertEquals(
                capitalised,
                applyCompletions(typed, Completions.findForAutoPopup(Collections.singletonList(phrase), typed)));
    }

    @Test
    void listsAllPhrasesWithStartedOnesFirst() {
        assertEquals(
                "Spain|sbrake|srear brake|sbrake pads|s制动器", applyCompletions("s", Completions.listAll(PHRASES, "s")));
    }
}
