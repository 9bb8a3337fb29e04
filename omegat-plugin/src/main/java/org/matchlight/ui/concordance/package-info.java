/** The concordance pane, and the commands that insert a term or add it to the glossary. */
package org.matchlight.ui.concordance;
