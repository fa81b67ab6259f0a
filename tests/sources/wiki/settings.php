<?php
// Appended to the settings that the installer writes.
$variant = defined('WIKI_VARIANT') ? WIKI_VARIANT : '';
$wgCacheDirectory = __DIR__;
$wgDBerrorLog = false;
$wgDebugLogGroups = [];
$wgExtensionDirectory = is_dir("$IP/extensions-core") ? "$IP/extensions-core" : "$IP/extensions";
wfLoadExtensions($variant === 'bare' ? ['Cite'] : ['Cite', 'TextExtracts']);
$wgGroupPermissions['*']['read'] = $variant !== 'private';

if ($variant === 'lagging') {
    $wgHooks['ApiMaxLagInfo'][] = function (&$info) {
        $info['lag'] = 9;
    };
}

// Wikipedia's Disambiguator extension is not bundled. This sets the same page property.
$wgHooks['ParserFirstCallInit'][] = function ($parser) {
    $parser->setHook('disambiguation', function ($text, $attributes, $parser) {
        $parser->getOutput()->setPageProperty('disambiguation', '');
        return '';
    });
};
