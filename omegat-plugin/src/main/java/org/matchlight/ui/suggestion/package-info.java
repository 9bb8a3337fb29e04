/** The suggestion pane, the continuation of typed text and the phrase autocompleter. */
package org.matchlight.ui.suggestion;
