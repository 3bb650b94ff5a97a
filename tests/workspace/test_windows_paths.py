from mlird.lsp.convert import path_of
from mlird.ods.records import listed_files


def test_a_drive_letter_has_one_case():
    assert str(path_of("file:///c%3A/work/a.mlir")) == str(path_of("file:///C:/work/a.mlir"))
    assert str(path_of("file:///c%3A/work/a.mlir")).startswith("C:")


def test_tablegen_lists_files_on_drives_and_shares():
    files = [r"\\host\my share\A.td", r"c:\my work\B.td", "//host/share/C.td", "/my work/D.td"]
    assert listed_files(rf"C:\temp\records.json: {' '.join(files)}" + "\n") == files
