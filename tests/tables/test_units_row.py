"""The row of units under the headings, and the rows above them."""

from plainfit.tables import read_table


def test_years_among_the_units_do_not_make_a_row_of_data():
    rows = [["Depth", "N", "CN", "CN alt"], ["(mbgl)", "(blows)", 1986, 1992]]
    table = read_table([*rows, [1.5, 8, 1.2, 1.1], [3, 10, 1.2, 1.1]])
    assert table.headings == ["Depth (mbgl)", "N (blows)", "CN", "CN alt"]
    assert table.columns[2].numbers.tolist() == [1.2, 1.2]


def test_a_row_of_data_that_holds_a_year_is_kept():
    assert len(read_table([["Unit", "Built"], ["m", 1986], ["ft", 1992]])) == 2


def test_the_rows_above_the_headings_are_kept_as_text():
    table = read_table([["Area ratio:", 0.75], ["z", "a", "b"], [1, 2, 3], [2, 3, 4]])
    assert table.preamble == ("Area ratio:\t0.75",)
