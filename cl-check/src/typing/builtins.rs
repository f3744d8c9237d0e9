//! The built-in functions that touch no memory. A function that is in none of the lists is refused.

use crate::parse::{Parser, quote};
use crate::tree::{Builtin, Expr, Node, Operator, Query, Result};
use crate::types::{Kind, integer_of, unsigned};
use cl_source::Scalar;

/// How the arguments and the result of a function follow from one number or vector type.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Floats,
    Integers,
    /// Its result is one lane.
    Geometric,
    /// Its result is as a comparison's.
    Relational,
    /// Its second argument is `int`s.
    WithExponent,
}

const PURE: [(Form, usize, &str); 12] = [
    (
        Form::Floats,
        1,
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf \
         erfc exp exp10 exp2 expm1 fabs fast_normalize floor lgamma log log10 log1p log2 logb \
         normalize radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
    ),
    (
        Form::Floats,
        2,
        "atan2 atan2pi copysign cross fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr \
         remainder step",
    ),
    (Form::Floats, 3, "fma mad mix smoothstep"),
    (Form::Integers, 1, "clz ctz popcount"),
    (Form::Integers, 2, "add_sat hadd mul_hi rhadd rotate sub_sat"),
    (Form::Integers, 3, "mad_sat"),
    (Form::Geometric, 1, "fast_length length"),
    (Form::Geometric, 2, "distance dot fast_distance"),
    (Form::Relational, 1, "isfinite isinf isnan isnormal signbit"),
    (Form::Relational, 2, "isequal isgreater isgreaterequal isless islessequal islessgreater"),
    (Form::Relational, 2, "isnotequal isordered isunordered"),
    (Form::WithExponent, 2, "ldexp pown rootn"),
];

/// What follows `native_` or `half_`.
const APPROXIMATE: [(usize, &str); 2] =
    [(1, "cos exp exp10 exp2 log log10 log2 recip rsqrt sin sqrt tan"), (2, "divide powr")];

/// What follows `work_group_` or `sub_group_`.
const COLLECTIVE: &str = "all any reduce_add reduce_max reduce_min scan_exclusive_add \
    scan_exclusive_max scan_exclusive_min scan_inclusive_add scan_inclusive_max scan_inclusive_min";

const EXCHANGES: &str = "sub_group_broadcast sub_group_shuffle sub_group_shuffle_xor";

pub(super) const ROUNDINGS: [&str; 5] = ["_rte", "_rtz", "_rtp", "_rtn", ""];

pub(super) fn is_listed(list: &str, name: &str) -> bool {
    list.contains(name) && list.split(' ').any(|own| own == name)
}

impl Parser<'_> {
    pub(crate) fn builtin(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        if name == "printf" {
            return self.printf(arguments);
        }
        let mut arguments =
            arguments.into_iter().map(|it| self.value(it)).collect::<Result<Vec<_>>>()?;
        let families = [
            Self::work_item,
            Self::image,
            Self::memory,
            Self::conversion,
            Self::synchronization,
            Self::irregular,
            Self::regular,
        ];
        for family in families {
            if let Some(call) = family(self, name, &mut arguments)? {
                return Ok(call);
            }
        }
        let (name, count) = (quote(name), arguments.len());
        self.refuse(format!(
            "the function {name} with {count} arguments is not defined, or not supported"
        ))
    }

    pub(super) fn pure(&mut self, name: &str, arguments: Vec<Expr>, result: Kind) -> Result<Expr> {
        self.node(Node::Builtin(Builtin::Pure(name.into())), arguments, result)
    }

    /// Takes the arguments, with the one type that the overload for them has.
    pub(super) fn unified(
        &mut self,
        arguments: &mut Vec<Expr>,
        needs_floats: bool,
    ) -> Result<(Vec<Expr>, Kind)> {
        let all = arguments.iter().map(|it| self.lanes_of(it)).collect::<Result<Vec<_>>>()?;
        let widest = all.iter().map(|(scalar, _)| *scalar).max().unwrap_or(Scalar::Int);
        let kind = match all.iter().find(|(_, lanes)| *lanes > 1) {
            Some(&(scalar, lanes)) => Kind::Vector(scalar, lanes),
            None if needs_floats && !widest.is_float() => Kind::Scalar(Scalar::Float),
            None if widest != Scalar::Bool && all.iter().all(|it| it.0 == widest) => {
                Kind::Scalar(widest)
            }
            None => Kind::Scalar(widest.max(Scalar::Int)),
        };
        Ok((self.converted(arguments, &kind)?, kind))
    }

    fn converted(&mut self, arguments: &mut Vec<Expr>, kind: &Kind) -> Result<Vec<Expr>> {
        arguments.drain(..).map(|argument| self.convert(argument, kind)).collect()
    }

    fn regular(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        let fits = |count: usize, list, name| count == arguments.len() && is_listed(list, name);
        if let Some(bare) = name.strip_prefix("native_").or(name.strip_prefix("half_"))
            && APPROXIMATE.into_iter().any(|(count, list)| fits(count, list, bare))
        {
            let (mut arguments, kind) = self.unified(arguments, true)?;
            let is_double = kind == Kind::Scalar(Scalar::Double);
            let kind = if is_double { Kind::Scalar(Scalar::Float) } else { kind };
            let arguments = self.converted(&mut arguments, &kind)?;
            return self.pure(name, arguments, kind).map(Some);
        }
        let Some((form, ..)) = PURE.into_iter().find(|(_, count, list)| fits(*count, list, name))
        else {
            return Ok(None);
        };
        let exponent = arguments.pop_if(|_| form == Form::WithExponent);
        let (mut arguments, kind) = self.unified(arguments, form != Form::Integers)?;
        let (scalar, lanes) = self.lanes_of(&arguments[0])?;
        arguments.extend(
            exponent.map(|it| self.convert(it, &Kind::numeric(Scalar::Int, lanes))).transpose()?,
        );
        let result = match form {
            Form::Geometric => Kind::Scalar(scalar),
            Form::Relational if lanes == 1 => Kind::INT,
            Form::Relational => Kind::Vector(integer_of(scalar.size(), false), lanes),
            _ => kind,
        };
        self.pure(name, arguments, result).map(Some)
    }

    /// Those with a signature of their own.
    fn irregular(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        let lanes = |index: usize| self.lanes_of(&arguments[index]);
        let result = match (name, arguments.len()) {
            ("min" | "max" | "abs_diff" | "mul24", 2)
            | ("clamp" | "mad24" | "mad_hi", 3)
            | ("abs", 1) => {
                let (arguments, kind) = self.unified(arguments, false)?;
                return match kind.has_floats() {
                    true => self.pure(name, arguments, kind).map(Some),
                    false => self.integer_function(name, arguments, kind).map(Some),
                };
            }
            ("select", 3) => {
                let condition = arguments.pop();
                let (choices, kind) = self.unified(arguments, false)?;
                *arguments = choices.into_iter().chain(condition).collect();
                kind
            }
            ("bitselect", 3) => {
                let kind;
                (*arguments, kind) = self.unified(arguments, false)?;
                kind
            }
            ("any" | "all", 1) => Kind::INT,
            ("ilogb", 1) => Kind::numeric(Scalar::Int, lanes(0)?.1),
            ("nan", 1) => match lanes(0)? {
                (Scalar::ULong, lanes) => Kind::numeric(Scalar::Double, lanes),
                (Scalar::UShort, lanes) => Kind::numeric(Scalar::Half, lanes),
                (_, lanes) => Kind::numeric(Scalar::Float, lanes),
            },
            ("upsample", 2) => {
                let (high, lanes) = lanes(0)?;
                Kind::numeric(integer_of(2 * high.size(), high.is_unsigned()), lanes)
            }
            ("shuffle", 2) | ("shuffle2", 3) => {
                Kind::numeric(lanes(0)?.0, lanes(arguments.len() - 1)?.1)
            }
            _ => return Ok(None),
        };
        arguments.iter().try_for_each(|argument| self.lanes_of(argument).map(drop))?;
        self.pure(name, std::mem::take(arguments), result).map(Some)
    }

    /// Drivers implement these with signed operators, which may overflow. So they become our operators.
    fn integer_function(&mut self, name: &str, arguments: Vec<Expr>, kind: Kind) -> Result<Expr> {
        let (scalar, lanes) = self.lanes_of(&arguments[0])?;
        let (mut first, mut rest) = (Vec::new(), arguments.into_iter());
        let (Some(a), b, c) = (rest.next(), rest.next(), rest.next()) else {
            return self.zero(&kind);
        };
        let b = b.map_or_else(|| self.zero(&kind), Ok)?;
        let result = match name {
            "abs" if scalar.is_unsigned() => a,
            "abs" | "abs_diff" => {
                let (a, b) = (self.reusable(a, &mut first)?, self.reusable(b, &mut first)?);
                let larger = self.binary(Operator::Max, a.clone(), b.clone())?;
                let smaller = self.binary(Operator::Min, a, b)?;
                let difference = self.binary(Operator::Subtract, larger, smaller)?;
                let to = Kind::numeric(unsigned(scalar), lanes);
                let result = match lanes {
                    1 => self.convert(difference, &to)?,
                    _ => self.pure(&format!("as_{}", to.spell()), vec![difference], to)?,
                };
                return self.after(first, result);
            }
            "min" => self.binary(Operator::Min, a, b)?,
            "max" | "clamp" => self.binary(Operator::Max, a, b)?,
            "mad_hi" => self.pure("mul_hi", vec![a, b], kind.clone())?,
            _ => self.binary(Operator::Multiply, a, b)?,
        };
        let result = match c {
            Some(c) if name == "clamp" => self.binary(Operator::Min, result, c)?,
            Some(c) => self.binary(Operator::Add, result, c)?,
            None => result,
        };
        self.convert(result, &kind)
    }

    /// `as_T` and `convert_T`.
    fn conversion(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        let Some((family @ ("as" | "convert"), rest)) = name.split_once('_') else {
            return Ok(None);
        };
        let rounding = ROUNDINGS.into_iter().find(|end| rest.ends_with(end)).unwrap_or_default();
        let rest = &rest[..rest.len() - rounding.len()];
        let (target, saturates) = rest.strip_suffix("_sat").map_or((rest, false), |it| (it, true));
        let (Some(to), [argument]) = (Kind::named(target), &arguments[..]) else { return Ok(None) };
        let (from, lanes) = self.lanes_of(argument)?;
        let is_plain_cast =
            argument.kind().integer().is_some() && to.integer().is_some() && !saturates;
        let name = match family {
            _ if is_plain_cast => return self.convert(arguments.remove(0), &to).map(Some),
            "as" if lanes == 3 && !matches!(to, Kind::Vector(_, 3)) => {
                return self.refuse("the fourth lane of a vector of three is undefined");
            }
            "convert" if from.is_float() && !to.has_floats() => {
                let scalar = to.lanes().map_or(Scalar::Int, |(scalar, _)| scalar);
                let argument = self.without_nan(arguments.remove(0), scalar)?;
                arguments.push(argument);
                format!("convert_{target}_sat{rounding}")
            }
            _ => name.to_owned(),
        };
        self.pure(&name, std::mem::take(arguments), to).map(Some)
    }

    fn work_item(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        let size_type = self.target.size_type();
        let query = Query::ALL.into_iter().find(|(_, own)| *own == name);
        let (builtin, result) = match (name, query, arguments.len()) {
            (_, Some((query, _)), 1) => return self.query(query, arguments.remove(0)).map(Some),
            ("get_work_dim" | "get_max_sub_group_size" | "get_num_sub_groups", _, 0) => {
                (Builtin::Pure(name.into()), Scalar::UInt)
            }
            ("get_sub_group_id" | "get_sub_group_local_id" | "get_sub_group_size", _, 0) => {
                (Builtin::Varying(name.into()), Scalar::UInt)
            }
            ("get_global_linear_id" | "get_local_linear_id", _, 0) => {
                (Builtin::Varying(name.into()), size_type)
            }
            _ => return Ok(None),
        };
        self.node(Node::Builtin(builtin), Vec::new(), result).map(Some)
    }

    /// The driver is only asked about a fixed axis that exists.
    fn query(&mut self, query: Query, axis: Expr) -> Result<Expr> {
        let (size_type, mut first) = (self.target.size_type(), Vec::new());
        let axis = self.convert(axis, &Kind::Scalar(Scalar::UInt))?;
        let axis = self.reusable(axis, &mut first)?;
        let is_size = matches!(query, Query::GlobalSize | Query::LocalSize | Query::GroupCount);
        let mut answer = self.integer(is_size.into(), size_type)?;
        for own in (0..3).rev() {
            let is_it = self.with_constant(Operator::Equal, axis.clone(), own.into())?;
            let call =
                self.node(Node::Builtin(Builtin::WorkItem(query, own)), Vec::new(), size_type)?;
            answer = self.choose(is_it, call, answer)?;
        }
        self.after(first, answer)
    }

    /// Takes `value` from another work-item of the sub-group. One that is not there would be undefined, so the
    /// last stands in for it.
    fn exchange(&mut self, name: &str, value: Expr, from: Expr) -> Result<Expr> {
        let ask = |this: &mut Self, name: &str| {
            this.node(Node::Builtin(Builtin::Varying(name.into())), Vec::new(), Scalar::UInt)
        };
        self.lanes_of(&value)?;
        let mut from = self.convert(from, &Kind::Scalar(Scalar::UInt))?;
        if name.ends_with("_xor") {
            let own = ask(self, "get_sub_group_local_id")?;
            from = self.binary(Operator::BitXor, own, from)?;
        }
        let size = ask(self, "get_sub_group_size")?;
        let last = self.with_constant(Operator::Subtract, size, 1)?;
        let (from, kind) = (self.binary(Operator::Min, from, last)?, value.kind().clone());
        self.node(
            Node::Builtin(Builtin::Collective(name.trim_end_matches("_xor").into())),
            vec![value, from],
            kind,
        )
    }

    fn synchronization(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        if is_listed(EXCHANGES, name) && arguments.len() == 2 {
            return self.exchange(name, arguments.remove(0), arguments.remove(0)).map(Some);
        }
        let [argument] = &arguments[..] else { return Ok(None) };
        let bare = name.strip_prefix("work_group_").or(name.strip_prefix("sub_group_"));
        let is_barrier = bare.unwrap_or(name) == "barrier";
        if is_barrier || is_listed("mem_fence read_mem_fence write_mem_fence", name) {
            let Some(flags @ 0..=3) = argument.constant() else {
                return self.refuse(format!("the flags of `{name}` must be a constant"));
            };
            let fence = Builtin::Fence { name: name.into(), flags: flags as u32, is_barrier };
            return self.node(Node::Builtin(fence), Vec::new(), Kind::Void).map(Some);
        }
        let Some(bare) = bare.filter(|bare| is_listed(COLLECTIVE, bare)) else { return Ok(None) };
        let argument = match bare {
            "all" | "any" => self.convert(arguments.remove(0), &Kind::INT)?,
            _ => self.promoted(arguments.remove(0))?,
        };
        let kind = argument.kind().clone();
        self.node(Node::Builtin(Builtin::Collective(name.into())), vec![argument], kind).map(Some)
    }
}
