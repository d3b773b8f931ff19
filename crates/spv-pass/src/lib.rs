//! Pass pipelines, the rewrite drivers and the passes that work on any dialect.
