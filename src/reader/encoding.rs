//! From bytes to text, as people save it: UTF-8, or UTF-16 with a byte-order mark.

use crate::fault::{Cause, Fault, Result};
use crate::source::{Source, Span};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use std::path::PathBuf;
use std::sync::Arc;

/// Decodes a stream piece by piece. It keeps back no bytes, so the stream can go on as binary.
#[derive(Default)]
pub struct Decoder(Option<&'static Encoding>);

impl Decoder {
    /// Adds the characters that `bytes` start with to `text`, which has `room_for` them. Gives
    /// the bytes that they took, and whether those that follow are no character.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut String) -> (usize, bool) {
        let mut decoder =
            self.0.map_or(UTF_8.new_decoder(), Encoding::new_decoder_without_bom_handling);
        let start = text.len();
        let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, text, is_last);
        let (added, is_bad) = (&text[start..], matches!(outcome, DecoderResult::Malformed(..)));
        let mark = Encoding::for_bom(bytes).filter(|_| self.0.is_none()).map_or(0, |it| it.1);
        if mark > 0 || !added.is_empty() || is_bad {
            self.0 = Some(decoder.encoding());
        }
        let units = if self.unit() == 1 { added.len() } else { added.encode_utf16().count() };
        (mark + units * self.unit(), is_bad)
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
