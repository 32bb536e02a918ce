//! What can run in a project, and whether that meets an organisation's requirements.
