/** The client side of docs/bridge.md. This package does not depend on OmegaT, and never blocks the Swing thread. */
package org.matchlight.bridge;
