// Kettle's functions on numbers.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { counted, present, presentText, locale, hasRunsDefaults } = require("javascript/runtime/functions/arguments");

const cachedFormat = J.cached((key, mask, language) => {
  if (mask === undefined) return J.create(J.DecimalFormat);
  return J.create(J.DecimalFormat, mask, ...(language ? [J.create(J.DecimalFormatSymbols, locale(language))] : []));
});

function format(mask, language) {
  const isUsual = typeof mask === "string" && language === undefined && hasRunsDefaults();
  return cachedFormat(
    isUsual ? mask : `${mask}\0${language}\0${J.Locale.$getDefault().name}`,
    mask && `${mask}`,
    language && `${language}`,
  );
}

const isBadLocale = (language) => language !== undefined && `${language}`.length !== 2;
const numeric = (body) => present((value) => body(Number(value)), NaN);

Object.assign(
  exports,
  counted([1], {
    abs: numeric(Math.abs),
    ceil: numeric(Math.ceil),
    floor: numeric(Math.floor),
    trunc: present((value) => Math.floor(value)),
  }),
  counted([1, 2, 3], {
    num2str: presentText((value, mask, language) => {
      if (Number.isNaN(Number(value))) fail("The first Argument must be a Number.");
      return isBadLocale(language) ? "" : format(mask, language).$format(Number(value));
    }),
    str2num: present((text, mask, language) => {
      text = mask === undefined ? J.Const.$ltrim(`${text}`) : `${text}`;
      if (text === "null" && mask !== undefined && language === undefined) return null;
      return isBadLocale(language) ? 0 : format(mask, language).$parse(text).$doubleValue();
    }, NaN),
  }),
);
