//! What the macro is given: `pub mod name = "file.cl", NAME = value, options = "…"`.

use cl_source::{Definition, Options};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

const USAGE: &str = "expected `mod name = \"path/to/file.cl\"`";

type Fault = (Span, String);

pub(crate) struct Input {
    /// `$crate`.
    pub(crate) library: TokenTree,
    /// Attributes, visibility, `mod` and the name.
    pub(crate) head: TokenStream,
    pub(crate) path: String,
    pub(crate) path_span: Span,
    pub(crate) options: Options,
}

impl Input {
    pub(crate) fn parse(tokens: TokenStream) -> Result<Self, Fault> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let usage =
            |at: Option<&TokenTree>| (at.map_or(Span::call_site(), TokenTree::span), USAGE.into());
        let (library, rest) = tokens.split_first().ok_or_else(|| usage(None))?;
        let mut parts = rest.split(|token| is_mark(token, ',')).filter(|part| !part.is_empty());
        let first = parts.next().unwrap_or_default();
        let (head, path) = match first {
            [.., word, _, equals, path] if word.to_string() == "mod" && is_mark(equals, '=') => {
                (first[..first.len() - 2].iter().cloned().collect(), path)
            }
            _ => return Err(usage(first.first())),
        };
        let (mut options, mut definitions) = (None, Vec::new());
        for part in parts {
            match part {
                [word, equals, text] if word.to_string() == "options" && is_mark(equals, '=') => {
                    let parsed =
                        Options::parse(&string(text)?).map_err(|fault| (text.span(), fault))?;
                    if options.replace(parsed).is_some() {
                        return Err((word.span(), "`options` is given twice".into()));
                    }
                }
                _ => definitions.push(definition(part)?),
            }
        }
        let mut options = options.unwrap_or_default();
        options.definitions.append(&mut definitions);
        Ok(Self {
            library: library.clone(),
            head,
            path: string(path)?,
            path_span: path.span(),
            options,
        })
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// A token that came through a `macro_rules` variable is inside unseen brackets.
fn unwrapped(token: &TokenTree) -> TokenTree {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            match &group.stream().into_iter().collect::<Vec<_>>()[..] {
                [only] => unwrapped(only),
                _ => token.clone(),
            }
        }
        _ => token.clone(),
    }
}

/// `NAME`, `NAME = value` or `NAME(a, b) = value`.
fn definition(tokens: &[TokenTree]) -> Result<Definition, Fault> {
    let equals = tokens.iter().position(|token| is_mark(token, '='));
    let text = |tokens: &[TokenTree]| {
        TokenStream::from_iter(tokens.iter().cloned()).to_string().replace('\n', " ")
    };
    let name = match (unwrapped(&tokens[0]), &tokens[1..equals.unwrap_or(tokens.len()).max(1)]) {
        (TokenTree::Ident(name), []) => name.to_string(),
        (TokenTree::Ident(name), [TokenTree::Group(list)])
            if list.delimiter() == Delimiter::Parenthesis =>
        {
            format!("{name}{}", text(&tokens[1..2]))
        }
        _ => {
            return Err((
                tokens[0].span(),
                "expected `NAME`, `NAME = value` or `options = \"…\"`".into(),
            ));
        }
    };
    let value = equals.map_or("1".into(), |equals| text(&tokens[equals + 1..]));
    Ok(Definition::new(&format!("{}={value}", name.trim_start_matches("r#"))))
}

/// The value of a string literal.
fn string(token: &TokenTree) -> Result<String, Fault> {
    let written = unwrapped(token).to_string();
    let fault = |message: &str| (token.span(), message.to_owned());
    let is_raw = written.starts_with('r');
    let inside = written.trim_start_matches('r').trim_matches('#').strip_prefix('"');
    let mut rest = inside
        .and_then(|it| it.strip_suffix('"'))
        .ok_or_else(|| fault("expected a string in quotes"))?;
    let mut value = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\').filter(|_| !is_raw) {
        value += plain;
        match escaped.chars().next() {
            Some('\n') => {
                rest = escaped.trim_start();
                continue;
            }
            Some(same @ ('\\' | '"' | '\'')) => value.push(same),
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            _ => return Err(fault("write the character itself in place of this escape")),
        }
        rest = &escaped[1..];
    }
    Ok(value + rest)
}
