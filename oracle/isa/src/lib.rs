//! Loads, decodes and emulates GFX9 code objects.
