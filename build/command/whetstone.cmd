@echo off
rem The command line of the installed app. Add its folder to the PATH.
if "%~1"=="" goto app
"%~dp0..\node\node.exe" "%~dp0..\app.asar.unpacked\bin\whetstone.js" %*
exit /b %errorlevel%

:app
start "" "%~dp0..\..\Whetstone.exe"
