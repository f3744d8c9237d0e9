//! The syntax inside attributes.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitChar, LitInt, LitStr, Result, Token};

/// A C type, such as `cl_uint`, `size_t[3]` or `const char*[]`.
pub struct CType {
    pub base: Ident,
    /// The type less any `const` and brackets.
    pub element: String,
    pub text: String,
    pub is_pointer: bool,
    pub is_array: bool,
}

impl Parse for CType {
    fn parse(input: ParseStream) -> Result<Self> {
        let is_const = input.parse::<Option<Token![const]>>()?.is_some();
        let mut base: Ident = input.parse()?;
        let mut element = base.to_string();
        if base == "unsigned" {
            base = input.parse()?;
            element = format!("unsigned {base}");
        }
        let is_pointer = input.parse::<Option<Token![*]>>()?.is_some();
        element += if is_pointer { "*" } else { "" };
        let mut text = if is_const { format!("const {element}") } else { element.clone() };
        let is_array = input.peek(syn::token::Bracket);
        if is_array {
            let length;
            syn::bracketed!(length in input);
            text += &format!("[{}]", length.parse::<TokenStream>()?);
        }
        Ok(Self { base, element, text, is_pointer, is_array })
    }
}

/// A C constant, with its number where the bindings cannot give it.
pub struct Constant {
    pub name: Ident,
    pub number: Option<TokenStream>,
}

impl Constant {
    /// An expression, and for a parameter also a pattern, with the constant's value.
    pub fn value(&self) -> TokenStream {
        let name = &self.name;
        self.number.clone().unwrap_or_else(|| quote!(c::#name))
    }
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        let number = match input.parse::<Option<Token![=]>>()? {
            Some(_) => Some(input.parse::<LitInt>()?.into_token_stream()),
            None => None,
        };
        Ok(Self { name, number })
    }
}

/// `min(amount [, embedded = amount] [, since = "2.0"] [, given = C_NAME])`
pub struct Minimum {
    pub span: Span,
    pub full: TokenStream,
    pub embedded: Option<TokenStream>,
    pub since: Option<(u16, u16)>,
    pub given: Option<Ident>,
}

impl Parse for Minimum {
    fn parse(outer: ParseStream) -> Result<Self> {
        let input;
        syn::parenthesized!(input in outer);
        let (span, full) = (input.span(), amount(&input)?);
        let mut minimum = Self { span, full, embedded: None, since: None, given: None };
        while let Some(option) = next_option(&input)? {
            input.parse::<Token![=]>()?;
            match option.to_string().as_str() {
                "embedded" => minimum.embedded = Some(amount(&input)?),
                "since" => minimum.since = Some(version(&input.parse()?)?),
                "given" => minimum.given = Some(input.parse()?),
                _ => return Err(unknown_option(&option)),
            }
        }
        Ok(minimum)
    }
}

/// A number, perhaps with `KiB` or `MiB` after it, or C constants joined by `|`.
fn amount(input: ParseStream) -> Result<TokenStream> {
    if input.peek(LitInt) {
        let number: u64 = input.parse::<LitInt>()?.base10_parse()?;
        let shift: u32 = match input.parse::<Option<Ident>>()? {
            None => 0,
            Some(unit) if unit == "KiB" => 10,
            Some(unit) if unit == "MiB" => 20,
            Some(unit) => return Err(syn::Error::new(unit.span(), "expected `KiB` or `MiB`")),
        };
        return Ok((number << shift).into_token_stream());
    }
    let mut names = vec![input.parse::<Ident>()?];
    while input.parse::<Option<Token![|]>>()?.is_some() {
        names.push(input.parse()?);
    }
    Ok(quote!(#(c::#names as u64)|*))
}

/// The switches of an entry that pass straight to its row.
pub const SWITCHES: [&str; 7] =
    ["changes", "beta", "optional", "summary", "identifies", "image_limit", "manual"];

/// `#[cl(NAME [= number]: c_type, options…)]`
pub struct Cl {
    pub constant: Constant,
    pub c_type: CType,
    pub aliases: Vec<Ident>,
    pub since: Option<(u16, u16)>,
    pub needs: Vec<String>,
    pub unit: Option<Ident>,
    pub split: Option<LitChar>,
    pub terminated: bool,
    pub verbatim: bool,
    pub private: bool,
    pub switches: Vec<Ident>,
    pub minimums: Vec<Minimum>,
}

impl Cl {
    /// The version from which `minimum` holds: its own, or else the oldest that can answer.
    pub fn start_of(&self, minimum: &Minimum) -> (u16, u16) {
        minimum.since.or(self.since.filter(|_| self.needs.is_empty())).unwrap_or((1, 0))
    }

    pub fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|given| given == switch)
    }
}

impl Parse for Cl {
    fn parse(input: ParseStream) -> Result<Self> {
        let constant = input.parse()?;
        input.parse::<Token![:]>()?;
        let mut cl = Self {
            constant,
            c_type: input.parse()?,
            aliases: Vec::new(),
            since: None,
            needs: Vec::new(),
            unit: None,
            split: None,
            terminated: false,
            verbatim: false,
            private: false,
            switches: Vec::new(),
            minimums: Vec::new(),
        };
        while let Some(option) = next_option(input)? {
            match option.to_string().as_str() {
                "alias" => cl.aliases.push(assigned(input)?),
                "since" => cl.since = Some(version(&assigned(input)?)?),
                "needs" => cl.needs.push(assigned::<LitStr>(input)?.value()),
                "unit" => cl.unit = Some(assigned(input)?),
                "split" => cl.split = Some(assigned(input)?),
                "min" => cl.minimums.push(input.parse()?),
                "terminated" => cl.terminated = true,
                "verbatim" => cl.verbatim = true,
                "private" => cl.private = true,
                switch if SWITCHES.contains(&switch) => cl.switches.push(option),
                _ => return Err(unknown_option(&option)),
            }
        }
        Ok(cl)
    }
}

/// The arguments of a macro: `[c_type [| c_type]… [as integer],] options…`
#[derive(Default)]
pub struct Header {
    pub c_types: Vec<Ident>,
    pub integer: Option<Ident>,
    pub prefix: String,
    pub getters: bool,
}

impl Parse for Header {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut header = Self::default();
        let mut option = input.parse::<Option<Ident>>()?;
        while let Some(word) = option {
            match word.to_string().as_str() {
                "prefix" => header.prefix = assigned::<LitStr>(input)?.value(),
                "getters" => header.getters = true,
                _ if header.c_types.is_empty() => {
                    header.c_types.push(word);
                    while input.parse::<Option<Token![|]>>()?.is_some() {
                        header.c_types.push(input.parse()?);
                    }
                    if input.parse::<Option<Token![as]>>()?.is_some() {
                        header.integer = Some(input.parse()?);
                    }
                }
                _ => return Err(unknown_option(&word)),
            }
            option = next_option(input)?;
        }
        Ok(header)
    }
}

impl Header {
    pub fn c_type(&self) -> Result<&Ident> {
        let missing = || syn::Error::new(Span::call_site(), "name the C type in the attribute");
        self.c_types.first().ok_or_else(missing)
    }
}

fn next_option(input: ParseStream) -> Result<Option<Ident>> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    if input.is_empty() { Ok(None) } else { input.parse().map(Some) }
}

fn unknown_option(option: &Ident) -> syn::Error {
    syn::Error::new(option.span(), format!("unknown option `{option}`"))
}

fn assigned<T: Parse>(input: ParseStream) -> Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

fn version(text: &LitStr) -> Result<(u16, u16)> {
    let value = text.value();
    let numbers = value.split_once('.');
    numbers
        .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)))
        .ok_or_else(|| syn::Error::new(text.span(), "expected a version such as \"2.0\""))
}
