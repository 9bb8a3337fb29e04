/** All code that uses OmegaT, with a subpackage per feature. It runs on the Swing thread unless documented otherwise. */
package org.matchlight.ui;
