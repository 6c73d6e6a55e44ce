def test_values_are_unsigned_and_a_question_mark_is_null_with_status_1(mmon, data):
    outcome = mmon("eval", data / "lanai" / "vars.dat", "minus_one", "nosuch", "words[0:2]", "--json")
    values = outcome.json["values"]
    assert [(each["expression"], each["value"], bool(each["error"])) for each in values] == [
        ("minus_one", 0xFFFFFFFF, False),
        ("nosuch", None, True),
        ("words[0]", 0x11111111, False),
        ("words[1]", 0x22222222, False),
    ]
    assert outcome.status == 1


def test_a_list_is_loaded_and_read_in_the_syntax_asked_for(mmon, data, tmp_path):
    (tmp_path / "list").write_bytes(b"# mine\r\n&pattern\r\n\r\npattern  # the first half\r\n")
    for option, numbers in {"--l2": [0x1002, 0x12345678], "--old-syntax": [0x1002, 0x1234]}.items():
        outcome = mmon("eval", data / "lanai" / "vars.coff", "--load", tmp_path / "list", option, "--json")
        assert ([each["value"] for each in outcome.json["values"]], outcome.status) == (numbers, 0)


def test_text_output_shows_what_a_pointer_leads_to(mmon, data):
    pointer, string = mmon("eval", data / "lanai" / "mcp.dat", "VersionString", "*VersionString").out.splitlines()
    assert pointer.endswith("-> version_text")
    assert string.endswith('"VersionString: sample 1.0"')


def test_the_simulator_leaves_other_variables_untouched(mmon, data):
    outcome = mmon("eval", data / "lanai" / "mcp.dat", "untouched", "--after", "3600", "--json")
    assert outcome.json["values"][0]["value"] == 0x8712B8BC


def test_what_cannot_be_evaluated_has_status_2(mmon, data, tmp_path):
    (tmp_path / "cut.dat").write_bytes((data / "lanai" / "vars.dat").read_bytes()[:100])
    for words, said in (
        (["demo"], "nothing to evaluate"),
        ([tmp_path / "cut.dat", "answer"], "cut.dat:"),
        (["demo", "--load", data / "lanai" / "vars.coff"], "not text"),
    ):
        outcome = mmon("eval", *words)
        assert (outcome.status, outcome.out) == (2, "")
        assert said in outcome.err
