//! Python's pickles, in which Meson keeps the paths of a build.

const FRAME: u8 = 0x95;
const STOP: u8 = b'.';
/// The opcodes of a text, with the bytes that give its length.
const TEXTS: [(u8, usize); 3] = [(0x8c, 1), (b'X', 4), (0x8d, 8)];

pub fn is_one(start: &[u8]) -> bool {
    matches!(start, [0x80, 2..=5, ..])
}

/// `pickle`, with each text that `replace` gives another for. `None` if there is none, or if this is
/// no whole pickle.
pub fn replaced(pickle: &[u8], replace: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    let (mut rest, mut written, mut has_changed) = (pickle, Vec::new(), false);
    loop {
        let (step, after) = rest.split_at_checked(1 + argument_bytes(rest)?)?;
        let text = TEXTS.iter().find(|it| it.0 == step[0]).map(|it| &step[1 + it.1..]);
        match text.and_then(&replace) {
            Some(text) => {
                let length = u32::try_from(text.len()).ok()?.to_le_bytes();
                written.extend([b"X", &length[..], &text].concat());
                has_changed = true;
            }
            // Frames are optional, and their lengths would be wrong.
            None if step[0] == FRAME => {}
            None => written.extend(step),
        }
        if step[0] == STOP {
            return (has_changed && after.is_empty()).then_some(written);
        }
        rest = after;
    }
}

/// Of the opcode that `rest` begins with, as `pickletools` lists them.
fn argument_bytes(rest: &[u8]) -> Option<usize> {
    let (&opcode, after) = rest.split_first()?;
    let counted = |width: usize| {
        let length = after.get(..width)?.iter().rfold(0, |sum: u64, &it| sum << 8 | u64::from(it));
        usize::try_from(length).ok().filter(|&it| it <= after.len()).map(|it| it + width)
    };
    match opcode {
        b'K' | b'h' | b'q' | 0x80 | 0x82 => Some(1),
        b'M' | 0x83 => Some(2),
        b'J' | b'j' | b'r' | 0x84 => Some(4),
        b'G' | FRAME => Some(8),
        b'U' | b'C' | 0x8a | 0x8c => counted(1),
        b'T' | b'B' | b'X' | 0x8b => counted(4),
        0x8d | 0x8e | 0x96 => counted(8),
        b'c' => memchr::memchr_iter(b'\n', after).nth(1).map(|end| end + 1),
        0x81 | 0x85..=0x89 | 0x8f..=0x94 | 0x97 | 0x98 => Some(0),
        _ => b"(.012NQRabd}el]ost)u".contains(&opcode).then_some(0),
    }
}
