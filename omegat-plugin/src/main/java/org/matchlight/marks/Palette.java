package org.matchlight.marks;

import java.awt.Color;
import java.awt.Component;

/** Colours with enough contrast in the light or dark theme of the component that they are drawn in. */
public final class Palette {
    private static volatile Color customKeepColour;
    private static volatile Color customChangeColour;

    private Palette() {}

    /** `keep` and `change` are #rrggbb, or empty to use the theme's colour. */
    public static void setCustomColours(String keep, String change) {
        customKeepColour = parseColour(keep);
        customChangeColour = parseColour(change);
    }

    /** Returns null unless `value` is #rrggbb. */
    public static Color parseColour(String value) {
        return value.matches("#\\p{XDigit}{6}") ? Color.decode(value) : null;
    }

    public static Color getKeepColour(Component component) {
        return customKeepColour != null ? customKeepColour : selectByTheme(component, 0x1faa4b, 0x35b85f);
    }

    public static Color getChangeColour(Component component) {
        return customChangeColour != null ? customChangeColour : selectByTheme(component, 0xe0242b, 0xff5f5f);
    }

    public static Color getAddedColour(Component component) {
        return selectByTheme(component, 0x1f7ae0, 0x4f9dff);
    }

    public static Color getMachineColour(Component component) {
        return selectByTheme(component, 0x858585, 0xb0b0b0);
    }

    public static Color getWarningColour(Component component) {
        return selectByTheme(component, 0xb35f00, 0xffb340);
    }

    /** Distinct from the red of OmegaT's spelling checker and the blue of its grammar checker. */
    public static Color getFindingColour(Component component) {
        return selectByTheme(component, 0xb01fc9, 0xe58aff);
    }

    public static Color getTermColour(Component component) {
        return selectByTheme(component, 0xf5c400, 0xffd23f);
    }

    public static Color getSecondaryTextColour(Component component) {
        return selectByTheme(component, 0x62676e, 0xb0b6be);
    }

    /** Returns `colour` with an alpha at which the text, the background and a selection stay visible. */
    static Color toTranslucent(Color colour) {
        return new Color(colour.getRed(), colour.getGreen(), colour.getBlue(), 72);
    }

    private static Color selectByTheme(Component component, int light, int dark) {
        // Test the foreground, because under a dark GTK theme a text pane reports a white background.
        Color foreground = component.getForeground();
        double brightness = 0.30 * foreground.getRed() + 0.59 * foreground.getGreen() + 0.11 * foreground.getBlue();
        return new Color(brightness > 128 ? dark : light);
    }
}
