/** Converts advice to painted spans of text, and tracks them through edits. This package does not depend on OmegaT. */
package org.matchlight.marks;
