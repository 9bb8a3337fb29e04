/** The hints on fuzzy matches and in the editor, and the commands that edit the words marked for change. */
package org.matchlight.ui.colours;
