<?php
// Serves /LANGUAGE/api.php, and /LANGUAGE/VARIANT/api.php for the variants in settings.php.
[, $language, $variant] = explode('/', parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH));
define('MW_CONFIG_FILE', getenv('WIKI_DATA') . '/' . basename($language) . '/LocalSettings.php');
define('WIKI_VARIANT', $variant);
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
require getcwd() . '/api.php';
