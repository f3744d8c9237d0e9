//! What the drivers have said, with every device in its place.

use super::Variables;
use cl_info::Selector;
use cl_info::profile::{Profile, RecordedPlatform, Recording};

pub struct Survey {
    /// Every platform that could be listed. Selectors count places and positions in this.
    pub profile: Profile,
    /// The platforms whose driver broke after it had listed its devices. They only hold their places.
    pub(super) broken: Vec<usize>,
    /// How a real environment fared, if the job asked for one and no driver was at fault.
    pub trial: Option<serde_json::Value>,
    /// If the drivers were asked apart: for each platform, the variables that load only its driver,
    /// and its place there.
    pub apart: Vec<(Variables, usize)>,
}

impl Survey {
    pub fn of(profile: Profile) -> Self {
        Self { profile, broken: Vec::new(), trial: None, apart: Vec::new() }
    }

    /// The platforms that have answered, with their places.
    pub fn platforms(&self) -> impl Iterator<Item = (usize, &RecordedPlatform)> {
        let all = self.profile.platforms().iter().enumerate();
        all.filter(|(place, _)| !self.broken.contains(place))
    }

    /// Those platforms as a profile.
    pub fn answered(&self) -> Profile {
        if self.broken.is_empty() {
            return self.profile.clone();
        }
        Recording::join(self.platforms().map(|(place, _)| (&self.profile, place)))
    }

    /// The same with only the devices that `selector` picks, or why there are none.
    pub fn select(&self, selector: Option<&Selector>) -> Result<Profile, String> {
        let Some(selector) = selector else { return Ok(self.answered()) };
        let selected = self.profile.select(selector).map_err(|error| error.to_string())?;
        if self.broken.is_empty() {
            return Ok(selected);
        }
        let is_picked = |&place: &usize| {
            let devices = self.profile.platforms()[place].devices().unwrap_or_default();
            devices.iter().enumerate().any(|(index, info)| selector.matches(place, index, info))
        };
        let places = (0..self.profile.platforms().len()).filter(is_picked);
        let kept = places.enumerate().filter(|(_, place)| !self.broken.contains(place));
        let kept = Recording::join(kept.map(|(index, _)| (&selected, index)));
        if kept.platforms().is_empty() {
            return Err(format!("\"{selector}\" picks only devices whose driver is broken"));
        }
        Ok(kept)
    }
}
