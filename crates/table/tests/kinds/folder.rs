use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

use firstbad_process::OutputFile;
use firstbad_search::rows::pieces::{Pieces, piece_of};
use firstbad_table::{Kind, Place};
use firstbad_table::{Purpose, Reading, Sort};

use crate::common::*;

/// What a fragment has under these names.
fn written(folder: &Opened, pieces: &[Pieces], names: &[&str]) -> Vec<Option<String>> {
    let to = folder.home.path().join("fragment");
    assert_eq!(
        folder.write_fragment(&plainly(pieces), &to).unwrap(),
        folder.size_of(pieces).unwrap()
    );
    let read = |name: &&str| fs::read_to_string(to.join(name.strip_prefix("d/").unwrap())).ok();
    let all = names.iter().map(read).collect();
    fs::remove_dir_all(to).unwrap();
    all
}

#[test]
fn each_part_keeps_its_header_and_its_share_of_the_pieces() {
    let names = ["d/1.csv", "d/2.csv", "d/3/a.csv", "d/9.csv", "d/10.csv", "d/11.csv"];
    for (mut rng, _) in sizes(30, 0) {
        // The lines of each part, with the piece of each that is not always kept.
        let (mut parts, mut rows) = (Vec::<Vec<(Option<usize>, String)>>::new(), 0);
        for part in 0..names.len() {
            if part != 3 && rng.u8(..4) == 0 {
                parts
                    .push(vec![(None, pick(&mut rng, &["", "\n", "\r\n\r\n", "\u{feff}"]).into())]);
                continue;
            }
            let mut lines = vec![(None, "id,name\n".to_owned())];
            for _ in 0..rng.usize(..6) {
                if rng.u8(..3) == 0 {
                    lines.push((Some(2 * rows), "\n".into()));
                } else {
                    lines.push((Some(2 * rows + 1), format!("{rows},{}\n", label(rows))));
                    rows += 1;
                }
            }
            parts.push(lines);
        }
        let with = |pieces: &[Pieces]| {
            let is_kept = |piece| pieces.iter().any(|run| run.contains(&piece));
            let text = |lines: &Vec<(Option<usize>, String)>| {
                String::from_iter(
                    lines.iter().filter(|it| it.0.is_none_or(is_kept)).map(|it| &*it.1),
                )
            };
            Vec::from_iter(parts.iter().map(text))
        };
        let texts = with(&[0..0, 0..usize::MAX]);
        let files = Vec::from_iter(names.into_iter().zip(texts.iter().map(|it| it.as_bytes())));
        let folder = Opened::among("d", &files, &recognising()).unwrap();
        assert_eq!(folder.rows(), rows);
        for pieces in folder.selections(&mut rng) {
            let texts = with(&pieces);
            assert!(written(&folder, &pieces, &names).into_iter().flatten().eq(texts.clone()));
            for row in rows_of(&pieces) {
                let part = texts.iter().position(|it| it.contains(&label(row))).unwrap();
                let line = texts[part].lines().position(|it| it.contains(&label(row))).unwrap();
                let view = folder.view(&pieces, &format!("{}: bad", names[part]));
                assert_eq!(view.row_on(line as u64 + 1).unwrap(), Some((row + 1, true)));
                assert_eq!(view.rows_with(&label(row), &folder.whole(), 9).unwrap(), [row + 1]);
            }
        }
        for piece in folder.whole() {
            let found = parts.iter().zip(names).find_map(|(lines, name)| {
                let before = lines.iter().position(|it| it.0 == Some(piece))?;
                let offset = lines[..before].iter().map(|it| it.1.len() as u64).sum();
                Some((Place { offset, line: before as u64 + 1 }, Some(Path::new(&name[2..]))))
            });
            if piece % 2 == 0 {
                assert_eq!(folder.has_blank_before(piece / 2 + 1).unwrap(), found.is_some());
            }
            assert!(found.is_none_or(|it| it == folder.place(piece).unwrap()));
        }
    }
}

#[test]
fn hidden_files_are_parts_if_they_end_as_parts_do_and_checksums_are_left_out() {
    let files: [(_, &[u8]); 4] =
        [("d/a.csv", b"a\n1\n"), ("d/_SUCCESS", b"x"), ("d/.a.crc", b"x"), ("d/_b/b.csv", b"a\n2")];
    let folder = Opened::among("d", &files, &recognising()).unwrap();
    let kept = written(&folder, &[], &files.map(|it| it.0));
    assert_eq!(kept, [Some("a\n".into()), Some("x".into()), None, Some("a\n".into())]);
    assert_eq!(Opened::among("d", &files, &Reading::default()).unwrap().rows(), 1);
}

#[test]
fn a_part_without_records_stays_whole() {
    let schema = "CREATE TABLE t (\n  a int\n);\n";
    for (kind, hollow, full) in [
        (Kind::Json, "[\n]\n", "[1, 2]"),
        (Kind::Xml, "<a>\n</a>\n", "<a><r/><r/></a>"),
        (Kind::Sql, schema, "INSERT INTO t VALUES (1),(2);"),
    ] {
        let names = ["d/1.", "d/2."].map(|name| name.to_owned() + kind.word());
        let files = [(&*names[0], hollow.as_bytes()), (&*names[1], full.as_bytes())];
        for reading in [recognising(), reading_as(kind, None)] {
            let folder = Opened::among("d", &files, &reading).unwrap();
            assert_eq!((folder.rows(), folder.about.warnings.len()), (2, 0));
            assert_eq!(written(&folder, &[], &[&names[0]]), [Some(hollow.into())]);
            assert_eq!(folder.place(piece_of(1)).unwrap().1, Some(Path::new(&names[1][2..])));
        }
        // Where no part has any, a row is a file.
        let alone = Opened::among("d", &files[..1], &recognising()).unwrap();
        assert_eq!((alone.about.sort, alone.rows()), (Sort::Files, 1));
    }
}

#[test]
fn a_saved_folder_is_no_more_readable_than_its_source() {
    let files: [(_, &[u8]); 4] = [
        ("d/a.csv", b"a\n1\n"),
        ("d/x/y/b.csv", b"a\n2\n"),
        ("d/x/c.csv", b"a\n3\n"),
        ("d/_OK", b""),
    ];
    let folder = Opened::among("d", &files, &recognising()).unwrap();
    let [source, saved] = ["d", "saved"].map(|name| folder.home.path().join(name));
    let allowed_by_umask = source.metadata().unwrap().mode() & 0o777;
    // Only root can give a file any group, and then the copy gets that group too.
    let _ = chown(source.join("a.csv"), None, Some(54321));
    let modes = [
        ("a.csv", 0o640, 0o640),
        ("_OK", 0o400, 0o400),
        ("x/c.csv", 0o777, 0o666),
        ("x/y/b.csv", 0o600, 0o600),
        ("x/y", 0o700, 0o700),
        ("x", 0o550, 0o750),
        ("", 0o710, 0o710),
    ];
    for (name, mode, _) in modes {
        fs::set_permissions(source.join(name), Permissions::from_mode(mode)).unwrap();
    }
    folder
        .save(&[folder.whole()], Purpose::Clean, &source, &OutputFile::Regular(saved.clone()))
        .unwrap();
    fs::set_permissions(source.join("x"), Permissions::from_mode(0o700)).unwrap();
    for (name, _, mode) in modes {
        let [old, new] = [&source, &saved].map(|top| top.join(name).metadata().unwrap());
        assert_eq!((new.mode() & 0o777, new.gid()), (mode & allowed_by_umask, old.gid()), "{name}");
    }
    assert_eq!(fs::read(saved.join("x/y/b.csv")).unwrap(), b"a\n2\n");
    // Beside these two there is only the scratch folder, and no draft.
    assert_eq!(fs::read_dir(folder.home.path()).unwrap().count(), 3);
}
