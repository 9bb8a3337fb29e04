/** The settings dialog and the permission prompt for remote services. */
package org.matchlight.ui.settings;
