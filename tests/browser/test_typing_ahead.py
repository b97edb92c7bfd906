"""Keys that are typed while the recording loads."""
from support.program import Program
from support.screen import Explorer


def write():
    app = Program("idle", "request")
    data = app.recording()
    app.stack(data, "idle", count=3)
    app.stack(data, "request")
    data.write()


def test_a_search_is_kept_whole():
    write()
    with Explorer(loads=0) as ui:
        ui.type("/request")
        ui.press("Enter")
        assert "keys wait" in ui.text and "Ctrl-C quits" in ui.text
        ui.send("loads -1")
        assert "request" in ui.selected and "idle" not in ui.text and "keys wait" not in ui.text


def test_a_movement_is_kept():
    write()
    with Explorer(loads=0) as ui:
        ui.press("Down")
        ui.send("loads -1")
        assert "request" in ui.selected


def test_loading_can_still_be_left():
    write()
    for keys in ["q"], ["Down", "q"], ["/", "Ctrl-C"]:
        with Explorer(loads=0) as ui:
            ui.press(*keys)
            assert ui.has_quit()
