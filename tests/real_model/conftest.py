"""These tests take minutes and a download, so they are collected only on request: see scripts/fetch-test-model."""

import os

collect_ignore_glob = [] if os.environ.get("HORNERO_TEST_GGUF") else ["*.py"]
