{1}{}{Release 3 brings a quest.}
