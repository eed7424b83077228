from evalsite.cli import main


def test_help_lists_the_products_commands_and_not_djangos(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["evalsite", "--help"])
    main()
    listed = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "]
    assert {"serve", "score", "token"} <= set(listed)
    assert "startapp" not in listed
