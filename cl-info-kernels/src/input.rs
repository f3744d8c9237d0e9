//! What the macro is given: `pub mod name = "file.cl", NAME = value, options = "…"`, and the like.

use crate::parts::Parts;
use crate::strings::Strings;
use crate::tokens::{Fault, fault, is_mark, items, list, span, text, unwrapped};
use cl_source::{Definition, Options};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

const USAGE: &str = "expected `mod name = \"path/to/file.cl\"`";

pub(crate) struct Input {
    /// `$crate`.
    pub(crate) library: TokenTree,
    /// Attributes, visibility, `mod` and the name.
    pub(crate) head: TokenStream,
    pub(crate) parts: Parts,
    pub(crate) source_span: Span,
    pub(crate) options: Options,
    /// Those that are guarded though no parameter reaches them, as C spells them.
    pub(crate) types: Vec<String>,
    /// The environment variables that `env!` read.
    pub(crate) variables: Vec<String>,
}

impl Input {
    pub(crate) fn parse(tokens: TokenStream) -> Result<Self, Fault> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let (library, rest) = tokens.split_first().ok_or_else(|| fault(&[], USAGE))?;
        let mut settings = items(rest).into_iter();
        let first = settings.next().unwrap_or_default();
        let (head, source) = assignment(first)
            .filter(|(head, _)| matches!(head, [.., word, _] if word.to_string() == "mod"))
            .ok_or_else(|| fault(first, USAGE))?;
        let (source, mut strings) = (unwrapped(source.to_vec()), Strings::default());
        let mut parts = Parts::parse(&source, &mut strings)?;
        let (mut options, mut definitions) = (Options::default(), Vec::new());
        let (mut types, mut seen) = (Vec::new(), Vec::new());
        for setting in settings {
            let (name, value) = assignment(setting).unwrap_or_default();
            let (name, value) = (text(name), unwrapped(value.to_vec()));
            match (name.as_str(), list(&value)) {
                ("options", _) => {
                    let parsed = Options::parse(&strings.value(&value)?.text);
                    options = parsed.map_err(|message| fault(&value, message))?;
                }
                ("headers", Some(names)) => {
                    for name in items(&names) {
                        parts.deferred.push(strings.value(name)?.text);
                    }
                }
                ("types", Some(names)) => types.extend(items(&names).into_iter().map(type_name)),
                _ => {
                    definitions.push(definition(setting)?);
                    continue;
                }
            }
            if seen.contains(&name) {
                return Err(fault(setting, format!("`{name}` is given twice")));
            }
            seen.push(name);
        }
        options.definitions.append(&mut definitions);
        Ok(Self {
            library: library.clone(),
            head: head.iter().cloned().collect(),
            parts,
            source_span: span(&source),
            options,
            types,
            variables: strings.variables,
        })
    }
}

/// What is before and behind the first `=`.
fn assignment(tokens: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let equals = tokens.iter().position(|token| is_mark(token, '='))?;
    Some((&tokens[..equals], &tokens[equals + 1..]))
}

/// `name` or `struct tag`, with or without quotes.
fn type_name(tokens: &[TokenTree]) -> String {
    text(tokens).trim_start_matches("r#").trim_matches('"').into()
}

/// `NAME`, `NAME = value` or `NAME(a, b) = value`.
fn definition(tokens: &[TokenTree]) -> Result<Definition, Fault> {
    let (name, value) = match assignment(tokens) {
        Some((name, value)) => (name, text(value)),
        None => (tokens, "1".into()),
    };
    let name = match &unwrapped(name.to_vec())[..] {
        [TokenTree::Ident(name)] => name.to_string(),
        [TokenTree::Ident(name), TokenTree::Group(list)]
            if list.delimiter() == Delimiter::Parenthesis =>
        {
            format!("{name}{}", text(&[list.clone().into()]))
        }
        _ => return Err(fault(tokens, "expected `NAME`, `NAME = value` or `options = \"…\"`")),
    };
    Ok(Definition::new(&format!("{}={value}", name.trim_start_matches("r#"))))
}
