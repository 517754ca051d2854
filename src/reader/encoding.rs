//! From bytes to text, as people save it: UTF-8, or UTF-16 with a byte-order mark.

use crate::fault::{Cause, Fault, Result};
use crate::source::{Source, Span};
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use std::path::PathBuf;
use std::sync::Arc;

/// Decodes a stream piece by piece. It keeps back no bytes, so the stream can go on as binary.
///
/// The decoders are the standard library's: to use any of `encoding_rs` links in the 150 KB of all.
#[derive(Default)]
pub struct Decoder(Option<&'static Encoding>);

impl Decoder {
    /// Adds the characters that `bytes` start with to `text`, which has `room_for` them. Gives
    /// the bytes that they took, and whether those that follow are no character.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut String) -> (usize, bool) {
        let known = self.0.map(|encoding| (encoding, 0));
        let (encoding, mark) = known.or_else(|| Encoding::for_bom(bytes)).unwrap_or((UTF_8, 0));
        let (rest, start) = (&bytes[mark..], text.len());
        let (len, is_cut_short) = if encoding == UTF_8 {
            let error = str::from_utf8(rest).err();
            let len = error.map_or(rest.len(), |error| error.valid_up_to());
            *text += str::from_utf8(&rest[..len]).unwrap_or_default();
            // Half of the mark of UTF-16 is no UTF-8.
            let may_be_mark = known.is_none() && matches!(bytes, [0xfe | 0xff]);
            (len, may_be_mark || error.is_some_and(|error| error.error_len().is_none()))
        } else {
            let unit = if encoding == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
            let mut units = rest.as_chunks().0.iter().map(|&pair| unit(pair));
            text.extend(char::decode_utf16(units.clone()).map_while(|it| it.ok()));
            let count = text[start..].encode_utf16().count();
            // Nothing is left, or only the first unit of a pair.
            let next = (units.nth(count), units.next());
            (2 * count, matches!(next, (None | Some(0xd800..0xdc00), None)))
        };
        let is_bad = len < rest.len() && (is_last || !is_cut_short);
        if mark + len > 0 || is_bad {
            self.0 = Some(encoding);
        }
        (mark + len, is_bad)
    }

    pub fn room_for(bytes: &[u8]) -> usize {
        bytes.len() + bytes.len() / 2 + 16
    }

    /// The bytes of the smallest character.
    pub fn unit(&self) -> usize {
        if self.0.is_none_or(|it| it == UTF_8) { 1 } else { 2 }
    }

    pub fn name(&self) -> &'static str {
        if self.unit() == 1 { "UTF-8" } else { "UTF-16" }
    }
}

/// The source in a file's `bytes`, with `\n` for each kind of line end.
pub fn decode(name: &str, path: Option<PathBuf>, bytes: &[u8]) -> Result<Arc<Source>> {
    if bytes.len() > u32::MAX as usize / 2 {
        return Err(Fault::of(
            Cause::TooLarge,
            format!("{name} is over the limit of 2 GiB of source"),
        ));
    }
    let (mut decoder, mut text) =
        (Decoder::default(), String::with_capacity(Decoder::room_for(bytes)));
    let rest = &bytes[decoder.decode(bytes, true, &mut text).0..];
    text.shrink_to_fit();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Text with no ordinary space has been through a web page that replaced each one, in strings too.
    if !text.contains(' ') {
        text = text.replace('\u{a0}', " ");
    }
    let source = |text| Arc::new(Source { name: name.into(), text, path, lines_before: 0 });
    let Some(byte) = rest.first() else { return Ok(source(text)) };

    let start = text.len();
    text.push(char::REPLACEMENT_CHARACTER);
    let end = text.len();
    if decoder.unit() == 1 {
        let line = rest[1..].split(|byte| matches!(byte, b'\n' | b'\r')).next();
        text += &String::from_utf8_lossy(line.unwrap_or_default());
    }
    Err(Fault::of(Cause::Read, format!("this text is not valid {}", decoder.name()))
        .at(Span::new(&source(text), start..end))
        .label(format!("the byte {byte:#04x} is here"))
        .help("save the file with the encoding UTF-8"))
}
