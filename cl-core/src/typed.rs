//! Between [`Value`] and Rust types.

use crate::private::{Codec, field};
use crate::{
    Extensions, Field, Handle, Layout, Luid, NameVersion, Object, Pairs, Partition, Shape, Uuid,
    Value, Version, VersionText, Width,
};

/// A Rust type that an info parameter can have. Only `cl-info` implements it.
pub trait Info: Codec + Clone + Send + Sync + 'static {}

macro_rules! info {
    ($type:ty: $shape:expr, $c_types:expr, $pattern:pat => $from:expr, $this:ident => $to:expr) => {
        impl Info for $type {}

        impl Codec for $type {
            const SHAPE: Shape = $shape;
            const C_TYPES: &'static [&'static str] = &$c_types;

            fn from_value(value: Value) -> Option<Self> {
                match value {
                    $pattern => $from,
                    _ => None,
                }
            }

            fn to_value(&self) -> Value {
                let $this = self;
                $to
            }
        }
    };
}

macro_rules! integer {
    ($type:ty: $width:ident, $c_types:expr) => {
        info!($type: Shape::Integer(Width::$width), $c_types,
            Value::Integer(number) => number.try_into().ok(),
            this => Value::Integer(*this as i128));
    };
}

integer!(u8: U8, ["char", "cl_char", "cl_uchar"]);
integer!(u32: U32, ["cl_uint", "UINT", "GLenum", "D3DCUBEMAP_FACES", "cl_layer_api_version"]);
integer!(i32: I32, ["cl_int", "GLint", "GLsizei"]);
integer!(u64: U64, ["cl_ulong", "cl_semaphore_payload_khr", "cl_mem_device_address_ext"]);
integer!(usize: Usize, ["size_t"]);

info!(bool: Shape::Bool, ["cl_bool"], Value::Bool(flag) => Some(flag), this => Value::Bool(*this));
info!(String: Shape::Text, ["char", "char*"],
    Value::Text(text) => Some(text), this => Value::Text(this.clone()));
info!(VersionText: Shape::Text, ["char"],
    Value::Text(text) => Some(text.into()), this => Value::Text(this.as_str().to_owned()));
info!(Version: Shape::Version, ["cl_version", "cl_version_khr"],
    Value::Version(version) => Some(version), this => Value::Version(*this));
info!(Uuid: Shape::Uuid, ["cl_uchar"], Value::Uuid(uuid) => Some(uuid), this => Value::Uuid(*this));
info!(Luid: Shape::Luid, ["cl_uchar"],
    Value::Bytes(bytes) => bytes.try_into().ok().map(Luid::from_bytes),
    this => Value::Bytes(this.as_bytes().to_vec()));
info!(Extensions: Shape::Words(' '), ["char"],
    names @ Value::List(_) => Vec::from_value(names).map(Extensions::new),
    this => Value::List(this.iter().map(|name| Value::Text(name.to_owned())).collect()));
info!(Handle: Shape::Handle,
    ["cl_platform_id", "cl_device_id", "cl_context", "cl_command_queue", "cl_mem", "cl_program",
     "cl_kernel", "cl_command_buffer_khr", "void*", "unsigned char*", "HANDLE", "ID3D10Resource*",
     "ID3D11Resource*", "IDirect3DResource9*", "IDirect3DSurface9*", "VASurfaceID*"],
    Value::Object(Object::Address(address)) => Some(Handle(address)),
    this => Value::Object(Object::Address(this.0)));
info!(NameVersion: Shape::Record(&[
        Field { name: "version", shape: Shape::Version, gap: 0 },
        Field { name: "name", shape: Shape::Name, gap: 0 },
    ]),
    ["cl_name_version", "cl_name_version_khr"],
    Value::Record(fields) => {
        let fields = &mut fields.into_iter();
        Some(NameVersion { version: field(fields)?, name: field(fields)? })
    },
    this => Value::Record(vec![("version", this.version.to_value()), ("name", this.name.to_value())]));

const _: () = assert!(NameVersion::SHAPE.size(Layout::HOST) == 68);

impl<T: Info> Info for Option<T> {}

impl<T: Info> Codec for Option<T> {
    const SHAPE: Shape = T::SHAPE;
    const C_TYPES: &'static [&'static str] = T::C_TYPES;

    fn from_value(value: Value) -> Option<Self> {
        match value {
            Value::None => Some(None),
            value => T::from_value(value).map(Some),
        }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }
}

fn items(list: Value) -> Option<std::vec::IntoIter<Value>> {
    match list {
        Value::List(items) => Some(items.into_iter()),
        Value::Bytes(bytes) => Some(Vec::from_iter(bytes.iter().map(u8::to_value)).into_iter()),
        _ => None,
    }
}

impl<T: Info> Info for Vec<T> {}

impl<T: Info> Codec for Vec<T> {
    const SHAPE: Shape = match T::SHAPE {
        Shape::Text => Shape::Strings,
        Shape::Integer(Width::U8) => Shape::Bytes,
        _ => Shape::List(&T::SHAPE),
    };
    const C_TYPES: &'static [&'static str] = T::C_TYPES;

    fn from_value(value: Value) -> Option<Self> {
        let mut list = Vec::new();
        for item in items(value)? {
            list.push(T::from_value(item)?);
        }
        Some(list)
    }

    fn to_value(&self) -> Value {
        let items = self.iter().map(T::to_value);
        match Self::SHAPE {
            Shape::Bytes => Value::Bytes(items.filter_map(u8::from_value).collect()),
            _ => Value::List(items.collect()),
        }
    }
}

impl<K: Info> Info for Pairs<K> {}

impl<K: Info> Codec for Pairs<K> {
    const SHAPE: Shape = Shape::Pairs(&K::SHAPE);
    const C_TYPES: &'static [&'static str] = K::C_TYPES;

    fn from_value(value: Value) -> Option<Self> {
        let Value::List(pairs) = value else { return None };
        let pair = |pair: Value| {
            let Value::Record(fields) = pair else { return None };
            let fields = &mut fields.into_iter();
            Some((field(fields)?, field(fields)?))
        };
        pairs.into_iter().map(pair).collect::<Option<_>>().map(Self)
    }

    fn to_value(&self) -> Value {
        let pair = |(key, value): &(K, u64)| {
            Value::Record(vec![("key", key.to_value()), ("value", value.to_value())])
        };
        Value::List(self.0.iter().map(pair).collect())
    }
}

impl<S: Info> Info for Partition<S> {}

impl<S: Info> Codec for Partition<S> {
    const SHAPE: Shape = Shape::Partition(&S::SHAPE);
    const C_TYPES: &'static [&'static str] = S::C_TYPES;

    fn from_value(value: Value) -> Option<Self> {
        let Value::Record(fields) = value else { return None };
        let fields = &mut fields.into_iter();
        let scheme = field(fields)?;
        let Value::List(arguments) = fields.next()?.1 else { return None };
        let argument = |argument: Value| match argument {
            Value::Integer(number) => number.try_into().ok(),
            _ => None,
        };
        Some(Self {
            scheme,
            arguments: arguments.into_iter().map(argument).collect::<Option<_>>()?,
        })
    }

    fn to_value(&self) -> Value {
        let arguments =
            self.arguments.iter().map(|&number| Value::Integer(number.into())).collect();
        Value::Record(vec![
            ("scheme", self.scheme.to_value()),
            ("arguments", Value::List(arguments)),
        ])
    }
}
