"""From readers' contours to masks, nodules, labels and cohorts."""
