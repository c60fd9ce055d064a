import sys
from contextlib import ExitStack, closing

from playwright.sync_api import expect

from tests.browser.looking import assert_usable, pair, press, tab, wait_for_pictures
from tests.device.hall import patient
from tests.device.hall.halls import ServedHall, spare_port
from tests.device.table.doubles import until
from tests.device.table.processes import running
from tests.device.table.serving import BROKEN_S, WALL, Served, deal
from wallwatch_device.cli.serve import SAMPLE

WRONG_BREAK = "Broken after stack 14 of South's wall."
PATIENT = (sys.executable, patient.__file__)
MARKUP = "<img src=x onerror=f()>"


def test_a_real_table_and_a_scripted_one_reach_one_queue_and_a_ruling_reaches_its_table(screen, tmp_path):
    with ExitStack() as stack:
        ports = ("--port", 0, "--broker-port", spare_port())
        hall = stack.enter_context(
            running("hall", "--data", tmp_path / "hall", *ports, "--rules", WALL, WALLWATCH_TOKEN="")
        )
        code = hall.popen.stdout.readline().split()[-1]
        laptop = screen("laptop", hall.url)
        pair(laptop)
        expect(laptop.locator(".code")).to_have_text(code)
        scripted = Served(tmp_path / "1", deal(10), name="1")
        stack.callback(scripted.stop)
        scripted.send("hall", "PUT", code=code, address=hall.url)
        scripted.see_until(BROKEN_S)
        (settings := tmp_path / "2.toml").write_text("name = 2")
        options = ("--data", tmp_path / "2", "--settings", settings, "--port", 0, "--join", code)
        real = stack.enter_context(
            running("serve", "--camera", SAMPLE, *options, "--hall", hall.url, program=PATIENT)
        )
        expect(laptop.locator(".tile strong")).to_have_text(["Table 1", "Table 2"])
        tab(laptop, "findings")
        findings = laptop.get_by_role("article").filter(has_text="Wall broken in the wrong place")
        expect(findings).to_have_count(2, timeout=300_000)
        second = findings.filter(has_text="Table 2")
        expect(second).to_contain_text(WRONG_BREAK)
        second.get_by_role("button", name="I will go").click()
        expect(second).to_contain_text("Yours")
        wait_for_pictures(second, "img", 2)
        second.get_by_role("button", name="Confirm").click()
        expect(findings).to_have_count(1)

        def signed(table):
            found = [
                f for d in table.get("deals")["deals"] for f in d["findings"] if f["rule"] == "break-position"
            ]
            return [ruling["by"] for finding in found for ruling in finding["rulings"]]

        assert (until(lambda: signed(real)), signed(scripted)) == (["Ola"], [])


def test_a_referee_runs_a_game_from_a_phone(screen, tmp_path):
    with closing(ServedHall(tmp_path, wall=None)) as hall:
        hall.send("settings", "PATCH", mode="coach")
        table = hall.table(MARKUP, deal(10), join=False, guided=True, wall="mcr")
        at_table = screen("phone", f"{table.url}/referee#pair={table.site.pairing.invite().secret}")
        pair(at_table)
        tab(at_table, "setup")
        at_table.get_by_text("Hall", exact=True).click()
        press(at_table, "Join a hall")
        at_table.get_by_label("The hall's code").fill(hall.hall.code)
        at_table.get_by_label("Its address").fill(hall.url)
        press(at_table, "Next")
        expect(at_table.locator("dialog li")).to_have_text("ModeTournament → Coach: also shows the next step")
        assert hall.get("tables")["tables"] == []
        assert_usable(at_table)
        at_table.locator("dialog .primary").click()
        expect(at_table.get_by_text("In touch with the hall")).to_be_visible()
        at_table.close()

        phone = screen("phone", f"{hall.url}/referee#pair={hall.site.pairing.invite().secret}")
        pair(phone)
        tab(phone, "game")
        press(phone, "Start")
        expect(phone.locator("#toast")).to_contain_text("whose wall is counted")
        press(phone, "Choose")
        phone.get_by_label("MCR, on the second thrower's wall").check()
        press(phone, "Save")
        until(lambda: table.get("settings")["rules"] == "mcr-thrower-wall")
        (seatings := tmp_path / "seatings.csv").write_text(f"Table;E;S;W;N\n{MARKUP};Ann;Bo;Cy;Di")
        phone.get_by_label("A CSV or Excel file").set_input_files(seatings)
        expect(phone.get_by_text("Ann · Bo · Cy · Di")).to_be_visible()
        press(phone, "Start")
        assert until(lambda: table.display()["game"])["players"]["E"] == "Ann"
        assert_usable(phone)

        table.see_until(BROKEN_S)
        hall.send(f"findings/{until(hall.findings)[0]['id']}/claim", "PUT")
        tab(phone, "tables")
        phone.get_by_role("link", name=MARKUP).click()
        expect(phone.get_by_text("WALLWATCH_TOKEN is going")).to_be_visible()
        press(phone, "Pause")
        expect(phone.locator(".tile")).to_contain_text("Hand 1 · Paused")
        assert_usable(phone)
        phone.locator("a[href^='#deal/']").click()
        expect(phone.get_by_role("heading", level=1)).to_have_text(f"{MARKUP} · Game 1, hand 1")

        tab(phone, "setup")
        phone.get_by_text("Table display").click()
        phone.locator("details select").first.select_option("tournament")
        until(lambda: table.display()["mode"] == "tournament")
        tab(phone, "results")
        expect(phone.get_by_role("row", name=f"{MARKUP} 1 0 1 0 0 1")).to_be_visible()
        assert_usable(phone)
        phone.emulate_media(media="print")
        expect(phone.locator("nav")).to_be_hidden()

        phone.emulate_media(media="screen")
        tab(phone, "tables")
        expect(phone.get_by_text("Camera on")).to_be_visible()
        hall.site.stop()
        expect(phone.get_by_text("The hall does not answer.")).to_be_visible()
        expect(phone.get_by_text("Camera on")).to_be_hidden()
