import pytest

from tests.spans.expected import check
from tests.spans.recordings import FOLDER, load

SCENES = [
    pytest.param(path.stem, scene, spans, id=f"{path.stem}-{scene}")
    for path in sorted(FOLDER.glob("*.jsonl"))
    for scene, spans in load(path).items()
]


@pytest.mark.parametrize(("setup", "scene", "spans"), SCENES)
def test_what_a_library_recorded_reads_as_what_happened(setup, scene, spans):
    check(setup, scene, spans)
