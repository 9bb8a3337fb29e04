/** The commands and dialogs for pre-translation and evaluation. */
package org.matchlight.ui.jobs;
