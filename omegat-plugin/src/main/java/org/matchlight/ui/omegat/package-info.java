/** Adapters for OmegaT's window, menus, shortcuts, events and private fields, shared by the features. */
package org.matchlight.ui.omegat;
