"""A moment that is too short to hit from outside."""

from lanes.pipeline.session import Mode, Session
from lanes.project.config import REFERENCE
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer
from lanes.versions.tracer import REWRITES


def test_a_write_whose_notice_is_still_in_the_pipe_is_not_taken_for_an_edit(tmp_path, monkeypatch):
    log = tmp_path / "log.db"
    log.write_text("a")
    observer = Observer(str(tmp_path), FileDigests())
    session = Session(REFERENCE, observer, Mode())
    session.manifest.extend({"file:log.db": observer("file:log.db")})
    look = observer.changed

    def look_then_write(inputs):
        changed = look(inputs)
        log.write_text("ab")
        return changed

    monkeypatch.setattr(observer, "changed", look_then_write)
    session._save_unless_in_doubt()
    session.manifest.apply([(REWRITES, "file:log.db", "")])
    session.check_unchanged()
    assert session.manifest.rewritten == {"file:log.db"} and not session.saving
