import subprocess

import pytest


@pytest.fixture(scope="session")
def run():
    def run(*words, **options):
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
