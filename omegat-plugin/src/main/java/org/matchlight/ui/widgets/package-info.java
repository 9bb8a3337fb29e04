/** Swing components and helpers that several features share. */
package org.matchlight.ui.widgets;
