//! The tags of XML, with their places. Text is passed over, so no entity is ever expanded.

use std::io::{self, BufRead, BufReader};
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::Source;
use crate::ascii::{Ascii, RangeReader};
use crate::records::ParseError;

pub(crate) struct Tags<'a, S> {
    reader: Reader<BufReader<RangeReader<'a, Ascii<S>>>>,
    start: u64,
    buffer: Vec<u8>,
}

pub(crate) struct Tag<'a> {
    pub event: Event<'a>,
    pub units: Range<u64>,
    /// Where the blank space before it starts. `None` if text comes before it.
    pub lead: Option<u64>,
}

impl<'a, S: Source> Tags<'a, S> {
    /// `units` must start between two tags, and close no element that they do not open.
    pub fn new(text: &'a Ascii<S>, units: Range<u64>) -> Self {
        let (start, reader) = (units.start, Reader::from_reader(RangeReader::reader(text, units)));
        Self { reader, start, buffer: Vec::new() }
    }

    /// For a stretch that may close elements from before it.
    pub fn leniently(mut self) -> Self {
        self.reader.config_mut().allow_unmatched_ends = true;
        self
    }

    pub fn position(&self) -> u64 {
        self.start + self.reader.buffer_position()
    }

    /// The next tag, comment or declaration, or else the end.
    pub fn next(&mut self) -> Result<Tag<'_>, ParseError> {
        let (mut lead, mut stream) = (Some(self.position()), self.reader.stream());
        while let bytes @ [_, ..] = stream.fill_buf()?
            && let length @ 1.. = memchr::memchr(b'<', bytes).unwrap_or(bytes.len())
        {
            lead = lead.filter(|_| bytes[..length].iter().all(u8::is_ascii_whitespace));
            stream.consume(length);
        }
        let start = self.position();
        self.buffer.clear();
        match self.reader.read_event_into(&mut self.buffer) {
            Ok(event) => {
                Ok(Tag { event, units: start..self.start + self.reader.buffer_position(), lead })
            }
            Err(quick_xml::Error::Io(error)) => Err(io::Error::new(error.kind(), error).into()),
            Err(error) => ParseError::at(start, &error.to_string()),
        }
    }

    /// The same, with `None` for the end.
    pub fn next_if_any(&mut self) -> Result<Option<Tag<'_>>, ParseError> {
        Ok(Some(self.next()?).filter(|tag| tag.event != Event::Eof))
    }

    /// Goes to the end of the element whose first tag was just read, and gives that place.
    pub fn end_of_element(&mut self, goes_on: bool) -> Result<u64, ParseError> {
        if goes_on {
            self.pass_element(|_| false)?;
        }
        Ok(self.position())
    }

    /// Goes to the end of the element that has just been opened. Says whether a tag in it `counts`.
    pub fn pass_element(
        &mut self,
        mut counts: impl FnMut(&Tag) -> bool,
    ) -> Result<bool, ParseError> {
        let (mut depth, mut has_counted) = (1, false);
        while depth > 0 {
            let tag = self.next()?;
            has_counted |= counts(&tag);
            match tag.event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Eof => return ParseError::at(tag.units.start, "an element never closes"),
                _ => {}
            }
        }
        Ok(has_counted)
    }
}

impl Tag<'_> {
    /// The element that it starts, and whether that goes on after the tag.
    pub fn element(&self) -> Option<(&BytesStart<'_>, bool)> {
        match &self.event {
            Event::Start(element) => Some((element, true)),
            Event::Empty(element) => Some((element, false)),
            _ => None,
        }
    }

    /// The name of the element that it starts, without a prefix.
    pub fn name(&self) -> &str {
        self.element().map_or("", |(element, _)| element.local_name().into_inner())
    }

    /// An attribute's value as it is spelled, and its place. A prefix does not count.
    pub fn attribute(&self, name: &str) -> Option<(String, Range<u64>)> {
        let (element, _) = self.element()?;
        let mut all = element.attributes();
        // `xmlns:r` is no `r`.
        let mut all =
            all.with_checks(false).flatten().filter(|it| it.key.as_namespace_binding().is_none());
        let value = all.find(|it| it.key.local_name().as_ref() == name)?.value;
        // The value is a slice of the tag, which starts after the `<`.
        let within = (value.as_ptr() as usize).checked_sub(element.as_ptr() as usize)?;
        let start = self.units.start + 1 + within as u64;
        Some((value.to_string(), start..start + value.len() as u64))
    }
}

impl<S: Source> Ascii<S> {
    /// The text in `units`, with `&amp;` and its kin read as what they stand for.
    pub fn unescaped(&self, units: Range<u64>) -> io::Result<String> {
        let text = self.text(units)?;
        Ok(quick_xml::escape::unescape(&text).map_or_else(|_| text.clone(), String::from))
    }
}
