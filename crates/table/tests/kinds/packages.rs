//! A zip and a tar of several files.

use std::fs;

use firstbad_table::Sort;

use crate::common::*;
use crate::packing::packed;

/// Writes the names as they are, which the builder's own way would refuse.
pub fn tarred(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let (mut header, size) = (tar::Header::new_ustar(), bytes.as_ref().len().to_string());
        tar.append_pax_extensions([("path", name.as_ref().as_bytes()), ("size", size.as_bytes())])
            .unwrap();
        header.set_size(bytes.as_ref().len() as u64);
        header.set_cksum();
        tar.append(&header, bytes.as_ref()).unwrap();
    }
    tar.into_inner().unwrap()
}

#[test]
fn python_finds_exactly_the_rows_and_the_files_of_a_fragment() {
    let rows = "a,b\n".to_owned() + &"x,1\n".repeat(300);
    let files = [
        ("é/1.csv", &*rows),
        ("1.png", "x"),
        ("é/2.csv", "a,b\ny,2\n"),
        ("2.png", ""),
        ("3.png", "z"),
    ];
    let home = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a.zip", zipped(&files)),
        ("a.tar", tarred(&files)),
        ("a.tgz", packed("gz", "", &tarred(&files))),
    ] {
        let file = Opened::new(name, &bytes, &recognising()).unwrap();
        let [table, images] = &file.readings[0][..] else { panic!() };
        assert_eq!((table.rows(), images.rows(), images.about.sort), (301, 3, Sort::Files));
        let fragment = table.beside([(images, vec![0..0, 2..6])]);
        fragment.write_fragment(&plainly(&[0..0, 598..602]), &home.path().join(name)).unwrap();
    }
    let script = r"
import sys, tarfile, zipfile
expected = {'\xe9/1.csv': b'a,b\nx,1\n', '\xe9/2.csv': b'a,b\ny,2\n', '2.png': b'', '3.png': b'z'}
zip = zipfile.ZipFile(sys.argv[1] + '/a.zip')
assert {it: zip.read(it) for it in zip.namelist()} == expected
assert not any(it.flag_bits & 8 for it in zip.infolist())
for tar in [tarfile.open(sys.argv[1] + it) for it in ['/a.tar', '/a.tgz']]:
    assert {it.name: tar.extractfile(it).read() for it in tar} == expected
";
    python(script, home.path());
}

#[test]
fn no_name_in_an_archive_is_used_as_a_path() {
    let outside = tempfile::tempdir().unwrap();
    let names = [
        "../x.csv".to_owned(),
        "a/../../y.png".to_owned(),
        format!("{}/z.csv", outside.path().display()),
    ];
    let files = names.map(|name| (name, "a\n1\n"));
    for (name, bytes) in [("a.zip", zipped(&files)), ("a.tar", tarred(&files))] {
        let file = Opened::new(name, &bytes, &recognising()).unwrap();
        file.fragment(&[]);
        let files_in = |path: &std::path::Path| fs::read_dir(path).unwrap().count();
        assert_eq!(
            [file.home.path(), &file.home.path().join("scratch"), outside.path()].map(files_in),
            [2, 3, 0]
        );
    }
}

#[test]
fn the_limits_hold_for_all_the_files_together() {
    let mut bytes = zipped(&[("a.png", "x"), ("b.png", "y")]);
    for listed in Vec::from_iter(memchr::memmem::find_iter(&bytes, b"PK\x01\x02")) {
        bytes[listed + 24..listed + 28].copy_from_slice(&(600_u32 << 20).to_le_bytes());
    }
    assert!(refusal("a.zip", &bytes, &recognising()).contains("over 1 GiB"));
    let bytes = tarred(&[("a.png", "x".repeat(2000))]);
    assert!(refusal("a.tar", &bytes[..2000], &recognising()).contains("cut-off"));
}

#[test]
#[ignore = "writes 1 GiB"]
fn and_for_what_is_packed_inside_them() {
    let inner = zstd::encode_all(&vec![0; 16 << 20][..], 1).unwrap();
    let files = Vec::from_iter((0..200).map(|it| (format!("{it}.csv.zst"), &inner)));
    assert!(refusal("a.zip", &zipped(&files), &recognising()).contains("over 1 GiB"));
}
