"""Results for people and for CI: in the terminal, and as HTML, Markdown, JUnit XML or CSV."""
