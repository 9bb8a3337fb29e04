/** The status line and the maintenance commands. */
package org.matchlight.ui.status;
