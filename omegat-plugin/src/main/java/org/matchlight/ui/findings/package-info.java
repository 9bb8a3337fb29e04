/** The views of findings in finished translations, and the commands that navigate and dismiss them. */
package org.matchlight.ui.findings;
