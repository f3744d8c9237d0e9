//! The words of a source, whichever way its conditions go and whatever its macros do.

use crate::lexer::{Class, Lexer};
use crate::text::Text;
use std::collections::HashSet;

/// Every word outside comments, in taken and skipped branches alike. It bounds what a compiler can
/// see: a word that cannot be put together from these reaches no compiler.
///
/// An `asm` keyword is left out if its text is written out and has no assembler directive.
#[derive(Debug, Default)]
pub struct Vocabulary {
    words: HashSet<Vec<u8>>,
    in_directives: HashSet<Vec<u8>>,
    /// The keywords of the `asm` statements that were left out.
    plain_asm: HashSet<Vec<u8>>,
}

impl Vocabulary {
    /// The words of one text.
    pub fn of(text: &[u8]) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.add(&Text::new(text));
        vocabulary
    }

    pub(crate) fn add(&mut self, text: &Text) {
        let bytes = &text.bytes;
        let mut lexer = Lexer::default();
        let mut is_directive = false;
        loop {
            let lexeme = lexer.next_or_comment(bytes);
            let spelling = lexeme.text(bytes);
            is_directive |= lexeme.starts_directive(bytes);
            match lexeme.class {
                Class::End => return,
                Class::Newline => is_directive = false,
                // After `#warning`, Clang takes `/*` for text, and compiles the lines that follow.
                Class::Comment if !(is_directive && spelling.contains(&b'\n')) => {}
                Class::Name if spelling.starts_with(b"__asm") && is_plain_asm(lexer, bytes) => {
                    insert(&mut self.plain_asm, spelling);
                }
                // Strings count, since `_Pragma` turns one into tokens.
                _ => self.add_words(spelling, is_directive),
            }
        }
    }

    fn add_words(&mut self, text: &[u8], is_directive: bool) {
        for word in text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') {
            insert(&mut self.words, word);
            if is_directive {
                insert(&mut self.in_directives, word);
            }
        }
    }

    /// Whether `word` is there whole.
    pub fn has(&self, word: &str) -> bool {
        let word = word.as_bytes();
        // A macro named `volatile` could put any text into an `asm` that looks plain.
        let hides_text = || ["volatile", "__volatile__"].iter().any(|it| self.directive_has(it));
        self.words.contains(word) || self.plain_asm.contains(word) && hides_text()
    }

    /// Whether some directive, such as `#define` or `#undef`, has `word`.
    pub fn directive_has(&self, word: &str) -> bool {
        self.in_directives.contains(word.as_bytes())
    }

    /// Whether `word` is there, or `##` could join it from words that are.
    pub fn may_spell(&self, word: &str) -> bool {
        let bytes = word.as_bytes();
        // The lengths of the starts of `word` that can be joined.
        let mut reached = vec![0];
        for end in 1..=bytes.len() {
            if reached.iter().any(|start| self.words.contains(&bytes[*start..end])) {
                reached.push(end);
            }
        }
        reached.last() == Some(&bytes.len()) || self.has(word)
    }

    /// Whether these words can make a struct or a union, and a vector of more than `bytes`.
    pub(crate) fn may_put_vector_in_record(&self, bytes: u64) -> bool {
        (self.may_spell("struct") || self.may_spell("union"))
            && crate::vectors_larger_than(bytes).any(|(name, _)| self.may_spell(&name))
    }
}

fn insert(set: &mut HashSet<Vec<u8>>, word: &[u8]) {
    if !set.contains(word) {
        set.insert(word.to_vec());
    }
}

/// Whether what follows an `asm` keyword is like `volatile ("nop" :`. A directive needs a dot, which
/// an escape could hide.
fn is_plain_asm(mut lexer: Lexer, bytes: &[u8]) -> bool {
    let mut next = || lexer.next(bytes).text(bytes);
    let mut token = next();
    if matches!(token, b"volatile" | b"__volatile__") {
        token = next();
    }
    let is_plain_string = |text: &[u8]| {
        let is_plain = |pair: &[u8]| pair[0] != b'\\' || matches!(pair[1], b'n' | b't');
        text.starts_with(b"\"") && !text.contains(&b'.') && text.windows(2).all(is_plain)
    };
    token == b"(" && is_plain_string(next()) && matches!(next(), b":" | b")")
}
