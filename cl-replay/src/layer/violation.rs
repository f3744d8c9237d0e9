//! Saying what a program asked for that the device lacks, and refusing it.

use super::ledger::tell;
use super::session::Session;
use crate::boundary::Outcome;
use cl_info::Status;
use cl_info::spec::{Key, Param, device, platform};
use serde_json::Value;

/// Where a program asks for something.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub call: &'static str,
    pub kernel: Option<&'a str>,
}

impl Site<'_> {
    pub const fn of(call: &'static str) -> Self {
        Self { call, kernel: None }
    }
}

pub struct Violation<'a> {
    pub site: Site<'a>,
    pub param: &'static Param,
    pub limit: &'a str,
    pub asked: Value,
    pub allowed: Value,
    pub text: String,
    pub status: Status,
}

impl Session {
    /// Reports that `asked` goes against the answer to `key`. It fails unless the run only warns.
    pub fn lacks<F, T>(
        &self,
        site: Site<'_>,
        key: Key<F, T>,
        asked: &str,
        status: Status,
    ) -> Outcome {
        self.report(self.violation(site, key.param(), asked, status))
    }

    #[cold]
    pub fn violation<'a>(
        &self,
        site: Site<'a>,
        param: &'static Param,
        asked: &str,
        status: Status,
    ) -> Violation<'a> {
        let answer = match param.family() == platform::NAME.param().family() {
            true => self.device.platform_info().value(param),
            false => self.device.value(param),
        };
        let (limit, answer) = (param.name(), answer.map(|it| it.to_string()).unwrap_or_default());
        let is_long_list =
            [device::EXTENSIONS.param(), device::OPENCL_C_FEATURES.param()].contains(&param);
        let verdict = match answer.as_str() {
            _ if is_long_list => format!("which {limit} does not list"),
            "" => format!("but the device has no {limit}"),
            _ => format!("but {limit} is {answer}"),
        };
        let text = format!("asks for {asked}, {verdict}");
        Violation { site, param, limit, asked: asked.into(), allowed: answer.into(), text, status }
    }

    /// Tells the user and the command. It fails unless the run only warns.
    #[cold]
    pub fn report(&self, violation: Violation<'_>) -> Outcome {
        let Violation { site, limit, asked, allowed, status, .. } = &violation;
        let claimed = self.claimed(&violation);
        let kernel = site.kernel.map(|name| format!(", kernel {name}")).unwrap_or_default();
        let note = claimed.as_deref().unwrap_or_default();
        let message = format!("{}{kernel}: {}{note}", site.call, violation.text);
        let message = message.replace(char::is_control, " ");
        let code = format!("{} ({})", status.name().unwrap_or("an error"), status.raw());
        let is_new = self.ledger.violation(&cl_emulation::Violation {
            call: site.call.to_owned(),
            kernel: site.kernel.map(str::to_owned),
            limit: (*limit).to_owned(),
            asked: asked.clone(),
            allowed: allowed.clone(),
            status: status.raw(),
            message: message.clone(),
            host_only: claimed.is_some(),
            count: 1,
        });
        if is_new {
            let verdict = if self.warns { "It would be refused" } else { "Refused" };
            tell(&format!("{message}. {verdict} with {code}"));
        }
        if self.warns { Ok(()) } else { Err(*status) }
    }

    /// A note, if the profile itself would allow what the host does not.
    fn claimed(&self, violation: &Violation<'_>) -> Option<String> {
        let lowered = self.lowered.get(violation.param.name())?;
        let (profile, asked) = (&lowered.profile, &violation.asked);
        let axis = violation.limit.strip_suffix(']').and_then(|name| name.rsplit('[').next());
        let profile =
            axis.and_then(|axis| axis.parse::<usize>().ok()).map_or(profile, |at| &profile[at]);
        let would_allow = match (asked, &lowered.missing) {
            (Value::Number(asked), _) => asked.as_u64() <= profile.as_u64(),
            (Value::String(asked), Some(missing)) => {
                missing.iter().any(|name| asked.contains(name))
            }
            _ => *profile == true,
        };
        would_allow.then(|| " (that is the host's limit, not the profile's)".to_owned())
    }
}
